empathy_angry:
  - Das tut mir leid. Ich merke, wie sehr Sie das verärgert.
  - Ich verstehe Sie, und es tut mir leid, dass es so weit gekommen ist.
  - Das tut mir leid. So sollte es für Sie nicht laufen.
empathy_frustrated:
  - Das tut mir leid, das klingt frustrierend.
  - Entschuldigen Sie die Umstände. Ich weiß, das ist lästig.
  - Ich verstehe, dass das ärgerlich ist, und es tut mir leid.
empathy_sad:
  - Es tut mir leid, das zu hören.
  - Das klingt schwer, es tut mir leid.
  - Das tut mir wirklich leid. Das ist sicher nicht leicht.
empathy_stuck:
  - Es tut mir leid, dass Sie sich wiederholen müssen.
  - Entschuldigung, ich weiß, das hat Sie schon Zeit gekostet.
  - Es tut mir leid, dass es so viele Anläufe braucht.
empathy_other:
  - Danke für Ihre Geduld.
  - Vielen Dank für Ihr Verständnis.
  - Ich weiß Ihre Geduld zu schätzen.
handoff_asked:
  - Natürlich. Ich hole jemanden aus unserem Team dazu. Wenn Sie nicht warten möchten, schreiben Sie „abbrechen“.
  - Gern, ich verbinde Sie mit jemandem aus unserem Team. Wenn Sie nicht warten möchten, schreiben Sie „abbrechen“.
handoff_stuck:
  - Es tut mir leid, ich komme hier nicht weiter. Ich hole jemanden aus unserem Team dazu. Wenn Sie nicht warten möchten, schreiben Sie „abbrechen“.
  - Entschuldigung, wir drehen uns im Kreis. Ich verbinde Sie mit unserem Team. Wenn Sie nicht warten möchten, schreiben Sie „abbrechen“.
handoff_upset:
  - Das alles tut mir leid. Ich bitte jemanden aus unserem Team zu übernehmen. Wenn Sie nicht warten möchten, schreiben Sie „abbrechen“.
  - Es tut mir leid. Das sollte sich ein Mensch ansehen, ich hole jetzt jemanden. Wenn Sie nicht warten möchten, schreiben Sie „abbrechen“.
handoff_other:
  - Ich verbinde Sie mit jemandem aus unserem Team. Wenn Sie nicht warten möchten, schreiben Sie „abbrechen“.
  - Jemand aus unserem Team kann hier am besten helfen. Ich gebe Bescheid. Wenn Sie nicht warten möchten, schreiben Sie „abbrechen“.
transferred:
  - Ich verbinde Sie mit jemandem aus unserem Team.
  - Ab hier übernimmt jemand aus unserem Team.
nobody:
  - Leider ist gerade niemand aus unserem Team verfügbar. Ich habe die Anfrage notiert und helfe weiter, so gut ich kann.
  - Leider erreiche ich im Moment niemanden aus dem Team. Ich habe es vermerkt und bin weiter für Sie da.
timeout:
  - Leider konnte niemand rechtzeitig dazukommen. Ich habe die Anfrage notiert. Wie kann ich inzwischen helfen?
  - Entschuldigen Sie die Wartezeit, gerade ist niemand frei. Ich habe es vermerkt. Was kann ich solange für Sie tun?
vanished:
  - Leider ist die Person, die Ihnen geholfen hat, nicht mehr erreichbar. Ich habe das notiert. Wie kann ich inzwischen helfen?
  - Entschuldigung, die Verbindung zu unserem Team ist abgerissen. Ich habe es vermerkt. Was kann ich für Sie tun?
cancelled:
  - In Ordnung, Sie sind wieder bei mir. Wie kann ich helfen?
  - Kein Problem, ich habe das Warten beendet. Was kann ich für Sie tun?
taken:
  - Jemand aus unserem Team ist dem Chat beigetreten.
  - Sie schreiben jetzt mit jemandem aus unserem Team.
returned:
  - Sie sind wieder beim virtuellen Assistenten. Wie kann ich helfen?
  - Hier ist wieder der virtuelle Assistent. Kann ich noch etwas für Sie tun?
closed:
  - Unser Team hat dieses Gespräch beendet. Schreiben Sie uns jederzeit wieder.
  - Dieses Gespräch ist abgeschlossen. Wenn Sie noch etwas brauchen, schreiben Sie einfach.
cancel_words:
  - abbrechen
  - warten abbrechen
