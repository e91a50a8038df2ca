empathy_angry:
  - Toutes nos excuses. Je vois que cela vous contrarie beaucoup.
  - Je vous comprends, et je regrette que nous en soyons là.
  - Toutes nos excuses. Ce n'est pas l'expérience que vous devriez avoir.
empathy_frustrated:
  - Je le regrette, ce doit être frustrant.
  - Excusez-nous pour ce désagrément. Je sais que c'est pénible.
  - Je comprends que ce soit agaçant, et je le regrette.
empathy_sad:
  - C'est vraiment triste de l'apprendre.
  - Cela doit être difficile, je le regrette.
  - Je le regrette sincèrement. Ce ne doit pas être facile.
empathy_stuck:
  - Je regrette que vous deviez vous répéter.
  - Pardon, je sais que vous y avez déjà passé du temps.
  - Je regrette qu'il faille autant de tentatives.
empathy_other:
  - Merci de votre patience.
  - Merci de votre compréhension.
  - J'apprécie votre patience.
handoff_asked:
  - Bien sûr. Je demande à une personne de notre équipe de nous rejoindre. Pour ne plus attendre, écrivez « annuler ».
  - Entendu, je vous passe une personne de notre équipe. Pour ne plus attendre, écrivez « annuler ».
handoff_stuck:
  - Pardon, je n'y arrive pas. Je fais appel à une personne de notre équipe. Pour ne plus attendre, écrivez « annuler ».
  - Excusez-moi, nous tournons en rond. Je vous passe une personne de l'équipe. Pour ne plus attendre, écrivez « annuler ».
handoff_upset:
  - Toutes nos excuses pour tout cela. Je demande à une personne de notre équipe de prendre le relais. Pour ne plus attendre, écrivez « annuler ».
  - Je le regrette. Il vaut mieux qu'une personne s'en occupe, j'en appelle une. Pour ne plus attendre, écrivez « annuler ».
handoff_other:
  - Je vous passe une personne de notre équipe. Pour ne plus attendre, écrivez « annuler ».
  - Une personne de notre équipe saura mieux vous aider, j'en appelle une. Pour ne plus attendre, écrivez « annuler ».
transferred:
  - Je vous passe une personne de notre équipe.
  - Une personne de notre équipe prend le relais.
nobody:
  - Malheureusement, personne de notre équipe n'est disponible pour le moment. J'ai noté la demande et je continue à vous aider de mon mieux.
  - Je n'arrive à joindre personne de l'équipe pour l'instant. J'en ai pris note et je reste là pour vous aider.
timeout:
  - Malheureusement, personne n'a pu nous rejoindre à temps. J'ai noté la demande. Comment puis-je vous aider en attendant ?
  - Pardon pour l'attente, personne n'est libre pour le moment. J'en ai pris note. Que puis-je faire d'ici là ?
vanished:
  - Malheureusement, la personne qui vous aidait n'est plus disponible. Je l'ai noté. Comment puis-je vous aider en attendant ?
  - Pardon, j'ai perdu le contact avec la personne qui vous aidait, et j'en ai pris note. Que puis-je faire pour vous ?
cancelled:
  - Très bien, vous êtes de nouveau avec moi. Comment puis-je vous aider ?
  - Pas de problème, j'ai annulé l'attente. Que puis-je faire pour vous ?
taken:
  - Une personne de notre équipe a rejoint la discussion.
  - Vous échangez maintenant avec une personne de notre équipe.
returned:
  - Vous êtes de nouveau avec l'assistant virtuel. Comment puis-je vous aider ?
  - Ici l'assistant virtuel. Puis-je faire autre chose pour vous ?
closed:
  - Notre équipe a clos cette conversation. Écrivez-nous quand vous le souhaitez.
  - Cette conversation est terminée. S'il vous faut autre chose, il suffit d'écrire.
cancel_words:
  - annuler
  - annuler l'attente
