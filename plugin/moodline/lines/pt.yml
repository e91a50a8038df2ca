empathy_angry:
  - Lamento. Vejo que isto lhe causou muita irritação.
  - Eu entendo, e lamento que tenha chegado a este ponto.
  - Lamento. Não é essa a experiência que deveria ter.
empathy_frustrated:
  - Lamento, isso deve ser frustrante.
  - Peço desculpa pelo transtorno. Sei que é um incômodo.
  - Entendo que isso é desagradável, e lamento.
empathy_sad:
  - Sinto muito por saber disso.
  - Isso deve ser difícil, sinto muito.
  - Sinto muito mesmo. Não deve ser fácil.
empathy_stuck:
  - Lamento que tenha de repetir isso.
  - Peço desculpa, sei que já gastou tempo com isso.
  - Lamento que sejam precisas tantas tentativas.
empathy_other:
  - Agradeço a sua paciência.
  - Agradeço a compreensão.
  - Agradeço por aguardar com paciência.
handoff_asked:
  - Claro. Vou chamar uma pessoa do nosso atendimento. Para deixar de esperar, escreva "cancelar".
  - Com certeza, vou transferir a conversa para uma pessoa. Para deixar de esperar, escreva "cancelar".
handoff_stuck:
  - Lamento, não consigo resolver isso. Vou chamar uma pessoa do nosso atendimento. Para deixar de esperar, escreva "cancelar".
  - Peço desculpa, não estamos saindo do lugar. Vou transferir a conversa para uma pessoa. Para deixar de esperar, escreva "cancelar".
handoff_upset:
  - Lamento por tudo isso. Vou pedir a uma pessoa do nosso atendimento que assuma. Para deixar de esperar, escreva "cancelar".
  - Lamento. É melhor que uma pessoa veja isso, por isso vou chamar alguém agora. Para deixar de esperar, escreva "cancelar".
handoff_other:
  - Vou transferir a conversa para uma pessoa do nosso atendimento. Para deixar de esperar, escreva "cancelar".
  - Uma pessoa do nosso atendimento pode ajudar melhor, por isso vou chamar alguém agora. Para deixar de esperar, escreva "cancelar".
transferred:
  - Vou transferir a conversa para uma pessoa do nosso atendimento.
  - A partir daqui, uma pessoa do nosso atendimento assume.
nobody:
  - Lamento, não há ninguém do nosso atendimento disponível agora. Anotei o pedido e continuo a ajudar no que puder.
  - Peço desculpa, não consigo falar com ninguém do atendimento neste momento. Tomei nota e continuo aqui para ajudar.
timeout:
  - Lamento, ninguém conseguiu atender a tempo. Anotei o pedido. Como posso ajudar enquanto isso?
  - "Peço desculpa pela espera: não há ninguém livre agora. Tomei nota. O que posso fazer até lá?"
vanished:
  - Lamento, a pessoa que fazia o seu atendimento já não está disponível. Tomei nota. Como posso ajudar enquanto isso?
  - Peço desculpa, perdi a ligação com a pessoa do atendimento e tomei nota. O que posso fazer agora?
cancelled:
  - Tudo bem, está de novo comigo. Como posso ajudar?
  - Sem problema, cancelei a espera. Em que posso ajudar?
taken:
  - Uma pessoa do nosso atendimento entrou na conversa.
  - Agora quem fala é uma pessoa do nosso atendimento.
returned:
  - Está de novo com o assistente virtual. Como posso ajudar?
  - Aqui é o assistente virtual outra vez. Posso ajudar em algo mais?
closed:
  - O nosso atendimento encerrou esta conversa. Escreva sempre que precisar.
  - Esta conversa foi encerrada. Se precisar de algo mais, basta escrever.
cancel_words:
  - cancelar
  - cancelar espera
