empathy_angry:
  - I'm sorry. I can see that you're very unhappy with this.
  - I hear you, and I'm sorry it has come to this.
  - I'm sorry. This is not the experience you should be having.
empathy_frustrated:
  - I'm sorry, that sounds frustrating.
  - Sorry about the trouble. I know this is a nuisance.
  - I understand this is annoying, and I'm sorry.
empathy_sad:
  - I'm sorry to hear that.
  - That sounds hard, and I'm sorry.
  - I'm really sorry. That can't be easy.
empathy_stuck:
  - I'm sorry that you have to go over this again.
  - Sorry, I know you've already spent time on this.
  - I'm sorry this is taking so many tries.
empathy_other:
  - Thank you for bearing with me.
  - Thanks for your patience.
  - I appreciate your patience.
handoff_asked:
  - Of course. I'm asking a person from our team to join. To stop waiting, write "cancel".
  - Certainly, I'm passing you to a person from our team. To stop waiting, write "cancel".
handoff_stuck:
  - I'm sorry, I'm not getting this right. I'm asking a person from our team to join. To stop waiting, write "cancel".
  - Sorry, we're going in circles, so I'm passing you to a person. To stop waiting, write "cancel".
handoff_upset:
  - I'm sorry about all this. I'm asking a person from our team to take over. To stop waiting, write "cancel".
  - I'm sorry. A person should look at this, so I'm calling one now. To stop waiting, write "cancel".
handoff_other:
  - I'm passing you to a person from our team. To stop waiting, write "cancel".
  - A person from our team is best placed to help, so I'm calling one now. To stop waiting, write "cancel".
transferred:
  - I'm passing you to a person from our team.
  - A person from our team will take it from here.
nobody:
  - I'm sorry, nobody from our team is available right now. I've noted the request, and I'll keep helping as best I can.
  - Sorry, I can't reach anyone from our team at the moment. I've made a note of it, and I'm still here to help.
timeout:
  - I'm sorry, nobody could join in time. I've noted the request. How can I help in the meantime?
  - "Sorry for the wait: nobody is free at the moment. I've made a note of it. What can I do for you until then?"
vanished:
  - I'm sorry, the person helping you is no longer available. I've noted that. How can I help in the meantime?
  - Sorry, I've lost contact with the person helping you, and I've made a note of it. What can I do for you?
cancelled:
  - All right, you're back with me. How can I help?
  - No problem, I've stopped the wait. What can I do for you?
taken:
  - A person from our team has joined the chat.
  - You're now talking to a person from our team.
returned:
  - You're back with the virtual assistant. How can I help?
  - This is the virtual assistant again. Is there anything else I can do?
closed:
  - Our team has closed this conversation. Write again whenever you need to.
  - This conversation is now closed. If you need anything else, just write.
cancel_words:
  - cancel
  - cancel wait
  - stop waiting
  - never mind
