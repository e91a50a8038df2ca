empathy_angry:
  - Mi dispiace. Capisco quanto la situazione la faccia arrabbiare.
  - La capisco, e mi dispiace che si sia arrivati a questo.
  - Mi dispiace, non è l'esperienza che dovrebbe avere.
empathy_frustrated:
  - Mi dispiace, dev'essere frustrante.
  - Ci scusi per il disagio, so che è una seccatura.
  - Capisco il fastidio, e mi dispiace.
empathy_sad:
  - Mi dispiace molto sentirlo.
  - Dev'essere difficile, mi dispiace.
  - Mi dispiace davvero, non dev'essere facile.
empathy_stuck:
  - Mi dispiace che debba ripetersi.
  - Mi scusi, so che ci ha già dedicato del tempo.
  - Mi dispiace che servano tanti tentativi.
empathy_other:
  - Grazie per la pazienza.
  - La ringrazio per la comprensione.
  - Apprezzo la sua pazienza.
handoff_asked:
  - Certo. Chiedo a una persona del nostro team di unirsi a noi. Per non attendere oltre, scriva "annulla".
  - Certamente, le passo una persona del nostro team. Per non attendere oltre, scriva "annulla".
handoff_stuck:
  - Mi dispiace, non riesco ad aiutarla come vorrei. Chiamo una persona del nostro team. Per non attendere oltre, scriva "annulla".
  - 'Mi scusi, stiamo girando in tondo: le passo una persona. Per non attendere oltre, scriva "annulla".'
handoff_upset:
  - Mi dispiace per tutto questo. Chiedo a una persona del nostro team di occuparsene. Per non attendere oltre, scriva "annulla".
  - 'Mi dispiace. È meglio che se ne occupi una persona: la chiamo subito. Per non attendere oltre, scriva "annulla".'
handoff_other:
  - Le passo una persona del nostro team. Per non attendere oltre, scriva "annulla".
  - 'Una persona del nostro team può aiutarla meglio: la chiamo subito. Per non attendere oltre, scriva "annulla".'
transferred:
  - Le passo una persona del nostro team.
  - Da qui in poi se ne occupa una persona del nostro team.
nobody:
  - Mi dispiace, al momento nessuno del nostro team è disponibile. Ho registrato la richiesta e continuo ad aiutarla come posso.
  - Mi scusi, ora non riesco a contattare nessuno del team. Ne ho preso nota e resto a sua disposizione.
timeout:
  - Mi dispiace, nessuno è riuscito a collegarsi in tempo. Ho registrato la richiesta. Intanto come posso aiutarla?
  - "Scusi l'attesa: al momento nessuno è libero. Ne ho preso nota. Cosa posso fare intanto?"
vanished:
  - Mi dispiace, la persona che la seguiva non è più disponibile. Ne ho preso nota. Intanto come posso aiutarla?
  - Mi scusi, ho perso il contatto con la persona che la seguiva e l'ho segnalato. Cosa posso fare per lei?
cancelled:
  - Va bene, è di nuovo con me. Come posso aiutarla?
  - Nessun problema, ho interrotto l'attesa. Cosa posso fare per lei?
taken:
  - Una persona del nostro team si è unita alla chat.
  - Ora sta parlando con una persona del nostro team.
returned:
  - È di nuovo con l'assistente virtuale. Come posso aiutarla?
  - Sono di nuovo l'assistente virtuale. Posso fare altro per lei?
closed:
  - Il nostro team ha chiuso la conversazione. Ci scriva quando vuole.
  - La conversazione è chiusa. Se le serve altro, basta scrivere.
cancel_words:
  - annulla
  - annulla attesa
