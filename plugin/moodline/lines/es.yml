empathy_angry:
  - Lo siento. Veo que esto le ha molestado mucho.
  - Le entiendo, y lamento que hayamos llegado a esto.
  - Lo siento. No es la experiencia que debería tener.
empathy_frustrated:
  - Lo siento, debe de ser frustrante.
  - Disculpe las molestias. Sé que es un fastidio.
  - Entiendo que es molesto, y lo lamento.
empathy_sad:
  - Lamento mucho oír eso.
  - Debe de ser difícil, lo siento.
  - Lo siento de verdad. No tiene que ser fácil.
empathy_stuck:
  - Siento que tenga que repetirlo.
  - Disculpe, sé que ya le ha dedicado tiempo a esto.
  - Lamento que hagan falta tantos intentos.
empathy_other:
  - Gracias por su paciencia.
  - Gracias por su comprensión.
  - Le agradezco la paciencia.
handoff_asked:
  - Por supuesto. Voy a pedir a una persona de nuestro equipo que se una. Para dejar de esperar, escriba "cancelar".
  - Claro, le paso con una persona de nuestro equipo. Para dejar de esperar, escriba "cancelar".
handoff_stuck:
  - Lo siento, no consigo resolverlo. Voy a avisar a una persona de nuestro equipo. Para dejar de esperar, escriba "cancelar".
  - Disculpe, estamos dando vueltas, así que le paso con una persona. Para dejar de esperar, escriba "cancelar".
handoff_upset:
  - Lamento todo esto. Voy a pedir a una persona de nuestro equipo que se encargue. Para dejar de esperar, escriba "cancelar".
  - Lo siento. Esto debería verlo una persona, así que aviso a alguien ahora. Para dejar de esperar, escriba "cancelar".
handoff_other:
  - Le paso con una persona de nuestro equipo. Para dejar de esperar, escriba "cancelar".
  - Una persona de nuestro equipo podrá ayudarle mejor, así que aviso a alguien ahora. Para dejar de esperar, escriba "cancelar".
transferred:
  - Le paso con una persona de nuestro equipo.
  - A partir de aquí le atiende una persona de nuestro equipo.
nobody:
  - Lo siento, ahora no hay nadie de nuestro equipo disponible. He anotado la solicitud y seguiré ayudándole en lo que pueda.
  - Disculpe, en este momento no localizo a nadie del equipo. He tomado nota y sigo aquí para ayudarle.
timeout:
  - Lo siento, nadie ha podido unirse a tiempo. He anotado la solicitud. ¿En qué puedo ayudarle mientras tanto?
  - "Disculpe la espera: ahora no hay nadie libre. He tomado nota. ¿Qué puedo hacer por usted entretanto?"
vanished:
  - Lo siento, la persona que le atendía ya no está disponible. Lo he anotado. ¿En qué puedo ayudarle mientras tanto?
  - Disculpe, he perdido el contacto con la persona que le atendía y he tomado nota. ¿Qué puedo hacer por usted?
cancelled:
  - De acuerdo, vuelve a estar conmigo. ¿En qué puedo ayudarle?
  - Sin problema, he cancelado la espera. ¿Qué puedo hacer por usted?
taken:
  - Una persona de nuestro equipo se ha unido al chat.
  - Ahora está hablando con una persona de nuestro equipo.
returned:
  - Vuelve a estar con el asistente virtual. ¿En qué puedo ayudarle?
  - Soy de nuevo el asistente virtual. ¿Puedo hacer algo más por usted?
closed:
  - Nuestro equipo ha cerrado esta conversación. Escríbanos cuando lo necesite.
  - La conversación ha terminado. Si necesita algo más, solo tiene que escribir.
cancel_words:
  - cancelar
  - cancelar espera
