# What thinkd says in a chat, in German. A language model made this translation of en.ftl.
# It says "du". A thinking level is a "Denkstufe", reasoning is "Gedankengang", an owner is a
# "Betreiber", a provider is an "Anbieter", and the history is the "Verlauf".

## Words that people type

# Each term is one line, and lists the words that stand for the English one after "typed-".
-name = Deutsch
-typed-language = German, 德语, 德文
-typed-off = aus
-typed-none = keine
-typed-no = nein
-typed-on = an, ein
-typed-yes = ja
-typed-low = niedrig, gering
-typed-medium = mittel
-typed-high = hoch
-typed-xhigh = sehr hoch, sehr-hoch, extra hoch, extra-hoch
-typed-adaptive = adaptiv
-typed-max = maximal
-typed-auto = automatisch
-typed-full = voll, vollständig
-typed-default = Standard, zurücksetzen
-typed-stop = stopp
-typed-for = für
-typed-one = eine
-typed-messages = Nachricht, Nachrichten
-typed-hours = Stunde, Stunden
-typed-minutes = Minute, Minuten

# How a value is shown. People must be able to type each of these words.
value_name = { $value ->
    [off] aus
    [on] an
    [low] niedrig
    [medium] mittel
    [high] hoch
    [xhigh] sehr hoch
    [adaptive] adaptiv
    [max] maximal
    [full] voll
   *[other] { $value }
    }

## Numbers

digit_groups = { $high }.{ $low }
decimal = { $whole },{ $fraction }
dollars = { $amount } { "$" }
list_items = { $earlier }, { $last }
minutes = { $count ->
    [one] 1 Minute
   *[other] { $count } Minuten
    }
seconds = { $count } s
weekday_and_time = { $weekday ->
    [Mon] Mo.
    [Tue] Di.
    [Wed] Mi.
    [Thu] Do.
    [Fri] Fr.
    [Sat] Sa.
   *[Sun] So.
    } { $time }

## Access, pairing and approvals

no_access = Du hast hier keinen Zugriff auf diesen Bot.
owners_only = Das darf nur ein Betreiber.
paired = Du bist freigeschaltet. Schick deine Nachricht noch einmal, dann geht es los.
now_owner = Du bist jetzt Betreiber dieses Bots. Frag mich, was du willst, oder sieh dir /help an.
pairing_code =
    Ich kenne dich noch nicht ({ $person }). Dein Kopplungscode lautet { $code } und gilt eine Stunde. Der Betreiber kann dich so freischalten:

    thinkd pairing approve { $code }
pairing_request = { $person } nennt sich „{ $name }“ und möchte diesen Bot nutzen. Code: { $code }
approved = { $person } ist freigeschaltet.
pairing_denied = { $person } ist abgelehnt und kann eine Woche lang nicht erneut anfragen.
many_pairing_requests = Weitere Personen möchten diesen Bot nutzen. Bis zu 15 Minuten lang melde ich keine weiteren Anfragen. Du findest sie auf der Seite „People“ und mit: thinkd pairing list
group_request = Ich wurde zu { $group } hinzugefügt. Darf ich dort allen antworten?
group_added_by = Hinzugefügt von: { $person }
group_allowed = Ich antworte jetzt in { $group }. Mit thinkd groups machst du das rückgängig.
group_denied = { $group } ist nicht freigeschaltet.
many_group_requests = Ich werde zu weiteren Gruppen hinzugefügt. Bis zu 15 Minuten lang melde ich keine weiteren. Du findest sie auf der Seite „People“ und mit: thinkd groups
approval_request =
    Soll ich diesen Befehl für { $person } ausführen? Ein Betreiber hat { $time } Zeit, das zu entscheiden.

    { $command }
change_approval_request =
    Soll ich die dauerhaften Anweisungen in { $file } für { $person } ändern? Ein Betreiber hat { $time } Zeit, das zu entscheiden.

    { $diff }
fetch_approval_request =
    Soll ich diese URL von { $host } für { $person } abrufen? Das Modell hat sie zusammengesetzt, prüfe sie also auf Privates. Ein Betreiber hat { $time } Zeit, das zu entscheiden.

    { $url }
command_allowed = Erlaubt: { $command }
always_allowed =
    Immer erlaubt: { $subject }

    Mit /approvals machst du das rückgängig.
approvals_listed = { $count ->
    [0] Nichts ist dauerhaft erlaubt.
   *[other] Das läuft ohne Rückfrage. /approvals revoke ID entfernt einen Eintrag.
    }
approvals_cut = Du siehst nur die letzten { $shown }. thinkd approvals zeigt alle.
approvals_are_private = Schick mir /approvals im Direktchat.
approval_revoked = Nicht mehr dauerhaft erlaubt: { $subject }
which_approval = Mit dieser ID ist nichts dauerhaft erlaubt. /approvals zeigt die Liste.
button_revoke = { $number } widerrufen
command_denied = Abgelehnt: { $command }
button_approve = Freischalten
button_allow = Erlauben
button_always = Immer
button_deny = Ablehnen
button_stop = Stopp
button_default = Standard
button_expired = Dieser Button gilt nicht mehr.
config_rejected = Die Konfiguration wurde nicht neu geladen, die bisherige gilt weiter. { $problem }

## Commands

command_description = { $command ->
    [think] Einstellen, wie gründlich das Modell nachdenkt
    [t] Kurzform von /think
    [reasoning] Gedankengang des Modells zeigen: an, aus, stream, oder last für die letzte Antwort
    [within] Denkzeit des Modells begrenzen, etwa mit /within 30s
    [memory] Meine Notizen über dich auflisten oder eine löschen
    [tz] Deine Zeitzone einstellen, etwa mit /tz Europe/Berlin
    [language] Die Sprache meiner eigenen Meldungen wählen
    [now] Nicht weiter nachdenken, sondern gleich antworten
    [harder] Die letzte Frage auf der nächsthöheren Stufe neu beantworten
    [apply] Die eben gewählte Stufe auf die laufende Antwort anwenden
    [model] Das Modell wählen
    [fast] Den Schnellmodus des Anbieters nutzen: auto, an oder aus
    [verbose] Werkzeugaufrufe zeigen: an, voll oder aus
    [trace] Zeigen, was Plugins getan haben: an oder aus
    [usage] Modell, Stufe und Tokens unter jeder Antwort nennen: an oder aus
    [retry] Die letzte Frage neu beantworten, auf Wunsch mit anderem Modell oder anderer Stufe
    [stop] Die laufende Antwort stoppen; /stop all verwirft auch wartende Nachrichten
    [new] Den Verlauf löschen und die Einstellungen behalten
    [compact] Den Verlauf zusammenfassen, um Platz im Kontext zu schaffen
    [status] Die geltenden Einstellungen und ihre Herkunft zeigen
    [cost] Deine Ausgaben und dein restliches Budget zeigen
    [approvals] Dauerhafte Erlaubnisse anzeigen oder widerrufen (Betreiber)
    [default] Die Standardwerte des Agenten zeigen oder setzen, etwa /default /t niedrig (nur Betreiber)
    [cron] Deine Erinnerungen und Aufgaben auflisten oder eine entfernen
    [undo] Die letzte Frage und ihre Antwort aus dem Verlauf entfernen
    [whoami] Deine ID und die dieses Chats zeigen
    [help] Direktiven und Befehle auflisten
    [start] Hallo sagen
   *[other] { $command } anzeigen oder ändern
    }
help_entry = /{ $command } – { $description }
help =
    { $entries }

    Schickst du eine Direktive allein, etwa „/t hoch“, ändert sie die Einstellung für diesen Chat. Innerhalb einer Nachricht gilt sie nur für diese. Ohne Wert zeigt sie die Auswahl, und „Standard“ setzt sie zurück. „/t hoch für 1h“ und „/t hoch für 3 Nachrichten“ laufen von selbst ab.

    Während ich nachdenke, ergänzt eine weitere Nachricht deine Frage, und „Stopp“ hält mich an.
greeting = Hallo! Frag mich, was du willst. Mit /t hoch denke ich gründlicher nach, mit /t aus antworte ich am schnellsten, und mit /reasoning stream kannst du mir dabei zusehen. Alles Weitere steht unter /help.
history_cleared = Verlauf gelöscht. Deine Einstellungen bleiben erhalten.
history_cleared_soon = Ab deiner nächsten Nachricht ist der Verlauf gelöscht; begonnene Antworten werden vorher noch fertig. Deine Einstellungen bleiben erhalten.
compacted = Verlauf zusammengefasst: Aus { $count } Nachrichten ist eine kurze Zusammenfassung geworden.
stopped = { $waiting ->
    [0] Gestoppt.
    [one] Gestoppt. Die wartende Nachricht wird noch beantwortet; /stop all verwirft sie.
   *[other] Gestoppt. Die { $waiting } wartenden Nachrichten werden noch beantwortet; /stop all verwirft sie.
    }
nothing_to_stop = Es läuft keine Antwort, die ich stoppen könnte.
nothing_to_retry = Es gibt keine Frage, die ich neu beantworten könnte.
nothing_to_undo = Es gibt nichts, was du rückgängig machen könntest.
undone = Die letzte Frage und ihre Antwort sind aus dem Verlauf entfernt.
undone_question = „{ $question }“ und meine Antwort sind aus dem Verlauf entfernt.
undone_unanswered = Deine letzte, unbeantwortete Frage ist entfernt.
undo_keeps_effects = Was meine Werkzeuge getan haben, bleibt bestehen.
undo_is_summarised = Diese Frage steckt schon in einer Zusammenfassung, deshalb kann ich sie nicht entfernen. /new löscht den ganzen Verlauf.
nothing_to_compact = Es gibt keinen Verlauf, den ich zusammenfassen könnte.
whoami = Du bist { $id }.
whoami_owner = Du bist { $id } und Betreiber dieses Bots.
whoami_linked = Verknüpft als: { $person }
whoami_chat = Chat: { $chat }

## Refused messages

adapter_busy = Der Bot ist gerade ausgelastet. Versuch es gleich noch einmal.
adapter_ignored = Darauf reagiert der Bot hier nicht.
empty_message = Die Nachricht ist leer.
outbox_full = Hier warteten zu viele Antworten auf den Versand, deshalb habe ich diese und die folgenden Nachrichten nicht angenommen. Bitte schick sie noch einmal.
queue_full = Ich bin ausgelastet: Es warten schon { $waiting } Nachrichten, deshalb habe ich diese nicht angenommen. Schick sie später noch einmal oder nutze /stop all.
near_miss = Diesen Befehl kenne ich nicht, deshalb ist nichts passiert. Meintest du { $meant }?
takes_no_text = /{ $command } nimmt keinen Text an, deshalb ist nichts passiert. Schick den Befehl allein und danach deine Nachricht.
admins_only = Du darfst /{ $command } hier nicht nutzen. Das dürfen nur die Betreiber des Bots und die Admins dieses Chats.
not_your_reply = Diese Antwort gehört zur Frage einer anderen Person, deshalb kannst du sie nicht stoppen.
withdrawn = { $count ->
    [one] Deine wartende Frage wird nicht beantwortet.
   *[other] Deine { $count } wartenden Fragen werden nicht beantwortet.
    }
too_many_members = Hier haben schon { $limit } Mitglieder eigene Einstellungen, mehr sind nicht möglich. Eine Direktive innerhalb einer Nachricht gilt weiterhin für diese Nachricht.
shared_queue_full = Ich bin ausgelastet: Es warten schon { $waiting } Fragen, deshalb habe ich diese nicht angenommen. Schick sie später noch einmal. In den nächsten zehn Minuten markiere ich solche Nachrichten nur mit einer Reaktion.
own_queue_full = Ich bin ausgelastet: Es warten schon { $waiting } deiner Fragen, deshalb habe ich diese nicht angenommen. Schick sie später noch einmal.
file_refused = Ich konnte die Datei { $name } nicht senden: { $cause }
message_refused = Eine Antwort ließ sich nicht an diesen Chat senden: { $cause }
needs_admin = Die Einstellung „{ $title }“ darf nur ein Admin speichern.

## Costs and budgets

token_amount = { $count } Tokens
cost_unknown = unbekannt
cost_partly_known = { $known } + unbekannt
cost_and_tokens = { $cost } ({ $tokens } Tokens)
cost_own =
    Deine Kosten heute: { $today }
    Deine Kosten in diesem Monat: { $month }
cost_top_spenders = Die höchsten Ausgaben in diesem Monat:
cost_spender = { $who }: { $spent }
name_with_id = { $name } ({ $id })
costs_are_estimates = Die Kosten sind geschätzt. Tage und Monate beginnen um 00:00 UTC.
typical_answer = { $level }: etwa { $seconds } s, { $cost ->
    [unbekannt] Kosten unbekannt
   *[other] { $cost }
    }
budget_name = { $spenders ->
    [agent] Das gesamte
    [public] Das öffentliche
   *[person] Dein
    } { $period ->
    [month] Monatsbudget
   *[day] Tagesbudget
    } von { $amount }
budget_balance = { $spenders ->
    [agent] Gesamtes
    [public] Öffentliches
   *[person] Dein
    } Budget { $period ->
    [month] in diesem Monat
   *[day] heute
    }: { $spent } von { $limit } verbraucht, { $left } übrig
budget_used = { $budget } ist aufgebraucht. { $resets }
budget_reserved = { $budget } ist bis auf eine Reserve für die Betreiber aufgebraucht. { $resets }
budget_resets_tomorrow = Es wird um 00:00 UTC zurückgesetzt, also in { $hours } Std. { $minutes } Min.
budget_resets_next_month = Es wird am Ersten des nächsten Monats um 00:00 UTC zurückgesetzt.
budget_warning = { $budget } ist zu { $percent } % verbraucht: Der Agent { $agent } hat { $spent } ausgegeben. /cost zeigt, wer am meisten ausgibt.
public_budget_warning = { $budget } ist zu { $percent } % verbraucht: Die Öffentlichkeit hat { $spent } ausgegeben. Diese Vorgabe gilt, bis du agents.defaults.budget setzt.

## /language

language_chosen = Meine eigenen Meldungen bekommst du auf { $name }. Mit /language auto richte ich mich wieder nach deiner App.
language_automatic = Meine eigenen Meldungen richten sich nach der Sprache deiner App, sofern ich sie beherrsche.
unknown_language = Die Sprache „{ $value }“ habe ich nicht.

## Notes and time zones

notes_are_private = Notizen sind privat, deshalb funktioniert /memory nur in deinem Direktchat mit mir.
notes_listed = { $count ->
    [0] Ich habe keine Notizen über dich.
   *[other] Du hast insgesamt { $count }, und ich liste höchstens die letzten { $limit } auf. Zum Löschen schickst du /memory forget und die Nummer.
    }
note_forgotten = Die Notiz ist gelöscht. Falls sie in diesem Gespräch schon vorkam, schick auch /new.
which_note = Das ist keine deiner Notizen. /memory listet sie auf, und /memory forget 3 löscht die mit dieser Nummer.
time_zone_is = Deine Zeitzone ist { $zone }, dort ist es jetzt { $time }.
job_once = { $number }. { $name }: { $next } [{ $id }]
job_repeating = { $number }. { $name }: wiederholt sich, als Nächstes am { $next } [{ $id }]
jobs_listed = { $count ->
    [0] Du hast hier keine Erinnerungen oder geplanten Aufgaben.
   *[other] Du hast insgesamt { $count }, und ich liste höchstens die nächsten { $limit } auf. Zum Entfernen schickst du /cron remove und die ID aus den Klammern.
    }
button_remove_job = { $number } entfernen
job_removed = Die Aufgabe „{ $name }“ ist entfernt.
which_job = Das ist hier keine deiner Aufgaben. /cron listet sie auf, und /cron remove mit einer ID entfernt eine.
unknown_time_zone = Diese Zeitzone kenne ich nicht. Nenne ihren Namen oder ihre wichtigste Stadt auf Englisch, etwa /tz Europe/Berlin oder /tz Vienna.

## Steering

button_answer_now = Jetzt antworten
button_apply_level = Auf diese Antwort anwenden
button_think_harder = Gründlicher nachdenken
still_thinking = Ich denke noch nach …
answering_now = Ich antworte jetzt.
already_hurrying = Ich schreibe die Antwort schon fertig.
answered_early = (Geantwortet, bevor das Nachdenken abgeschlossen war.)
cannot_think_less = Weniger als jetzt kann dieses Modell nicht nachdenken, deshalb läuft die Antwort unverändert weiter.
cannot_think_harder = Diese Antwort entstand schon auf der Stufe { $level }, und eine höhere steht dir bei diesem Modell nicht zur Verfügung.
harder_is_stale = Dieser Button gilt nicht mehr: Nur über deine letzte Antwort kann ich noch einmal nachdenken.
no_reply_running = Gerade wird keine Antwort geschrieben.
not_yours_to_steer = Diese Antwort gehört zur Frage einer anderen Person, deshalb kannst du sie nicht steuern.
level_applied = Diese Antwort läuft auf der Stufe { $level } weiter, sofern ihr Text noch nicht begonnen hat.
too_many_restarts = Diese Antwort hat schon { $limit }-mal neu begonnen, deshalb läuft sie unverändert weiter.
no_last_reasoning = Es gibt keinen Gedankengang zu zeigen. Das Modell hat nicht nachgedacht, oder sein Anbieter gibt ihn nicht heraus.
time_limit_has_no_effect = Das Zeitlimit bewirkt bei { $model } auf der Stufe { $level } nichts, weil das Modell nicht weniger nachdenken kann.
level_expires_after = { $count ->
    [one] Nach einer weiteren Nachricht gilt wieder die vorige Stufe.
   *[other] Nach { $count } weiteren Nachrichten gilt wieder die vorige Stufe.
    }
level_expires_in = In { $time } gilt wieder die vorige Stufe.
hours_and_minutes = { $hours } Std. { $minutes } Min.
lifetime_is_empty = Eine Stufe muss mindestens eine Nachricht oder eine Sekunde lang gelten.

## Settings

setting_title = { $setting ->
    [model] Modell
    [think] Denkstufe
    [within] Zeitlimit fürs Nachdenken
    [fast] Schnellmodus
    [reasoning] Gedankengang
    [verbose] Ausführliches Protokoll
    [trace] Plugin-Protokoll
    [usage] Verbrauchsanzeige
   *[other] /{ $setting }
    }
setting_confirmed = { $setting ->
    [think] { $value ->
        [off] Nachdenken ausgeschaltet.
       *[other] { $title } auf { $label } gesetzt.
        }
    [reasoning] { $value ->
        [on] Der Gedankengang erscheint vor jeder Antwort als eigene Nachricht.
        [stream] Der Gedankengang läuft live in der Vorschau mit; nur die Antwort bleibt stehen.
       *[off] Der Gedankengang wird ausgeblendet.
        }
    [verbose] { $value ->
        [full] { $title } auf voll gesetzt: Auch die Ausgabe der Werkzeuge wird gezeigt.
        [on] { $title } eingeschaltet.
       *[off] { $title } ausgeschaltet.
        }
   *[other] { $value ->
        [on] { $title } eingeschaltet.
        [off] { $title } ausgeschaltet.
       *[other] { $title } auf { $label } gesetzt.
        }
    }
setting_cleared = { $title } zurückgesetzt; jetzt gilt: { $value } ({ $source }).
setting_line = { $title }: { $value } ({ $source })
setting_sentence = { $line }.
agent_defaults =
    Die Standardwerte des Agenten { $agent }:
    { $lines }
agent_defaults_changed =
    Die Standardwerte des Agenten { $agent } wurden geändert.
    { $lines }
default_not_used_here = Dieser Chat behält seinen eigenen Wert. { $line }.
default_usage = Schreib Direktiven hinter /default, etwa „/default /t niedrig“, ohne Frage und ohne Frist. Mit „/default /t Standard“ gilt wieder der Wert aus der Konfigurationsdatei.
setting_has_no_default = Für „{ $title }“ lässt sich kein Standard festlegen.
source_member = deine eigene Einstellung in diesem Chat
source_session = für diese Sitzung eingestellt
source_chat = Standard dieses Chats
source_agent = Standard des Agenten
source_model = konfigurierter Standard dieses Modells
source_global = globaler Standard
source_built_in = eingebauter Standard
model_none = keines
model_not_listed = Ich finde { $model } nicht unter den bekannten Modellen. Prüfe die Schreibweise, falls Antworten fehlschlagen.
applies_to_everyone = Das gilt für alle in diesem Chat.
applies_to_you = Das gilt nur für deine eigenen Nachrichten in diesem Chat.
applies_to_member = Das gilt nur für Nachrichten von { $name } in diesem Chat.
previews_off = In diesem Chat ist die Vorschau ausgeschaltet, du siehst den Gedankengang also nicht. Nutze stattdessen /reasoning an.
still_reasons = Bei { $model } lässt sich das Nachdenken nicht abschalten, es denkt also weiterhin nach.
level_not_sent = Das bewirkt bei { $model } nichts, weil ihm keine Denkstufe übermittelt wird.
level_runs_as = Die Stufe { $level } läuft bei diesem Modell als { $other }.
no_fast_tier = Das bewirkt bei { $model } nichts, weil es keinen Schnellmodus hat.
level_lowered_to_cap = Die Denkstufe ist hier auf { $cap } begrenzt, deshalb gilt { $used } statt { $asked }.
level_replaced = { $model } hat die Denkstufe { $asked } nicht, deshalb gilt { $used }.
level_capped = Die Denkstufe ist hier auf { $cap } begrenzt.
model_above_cap = Die Denkstufe ist hier auf { $cap } begrenzt, und eine so niedrige Stufe hat { $model } nicht.
lowest_level_above_cap = Die Denkstufe ist hier auf { $cap } begrenzt, aber { $model } läuft auf seiner niedrigsten Stufe ({ $level }), und die liegt darüber.
no_options = Es steht nichts zur Auswahl.
options = Zur Auswahl: { $options }.
options_and_more = Zur Auswahl: { $options } und { $more } weitere.
unknown_model = Ein Modell „{ $value }“ gibt es hier nicht.
unknown_value = „{ $value }“ ist kein Wert für /{ $setting }.
unknown_level_or_model =
    „{ $value }“ ist hier weder eine Denkstufe noch ein Modell.
    Stufen: { $levels }.
    /model zeigt die Modelle.
ambiguous_model = Mehrere Modelle heißen „{ $value }“.
model_lacks_level = { $model } hat die Denkstufe { $level } nicht.
level_needs_model = Für die Denkstufe { $level } braucht es ein Modell, das sie anbietet.
nothing_changed = { $reason } Es wurde nichts geändert.
message_not_run = { $reason } Deine Nachricht wurde nicht bearbeitet.

## /status

status_agent = Agent: { $agent }
status_session = Sitzung: { $session }
status_speed = { $mode ->
    [on] Tempo: schnell ({ $source })
    [auto] Tempo: auto ({ $source })
   *[off] Tempo: normal ({ $source })
    }
status_request_fields = An den Anbieter gesendet: { $fields ->
    [nothing] nichts
   *[other] { $fields }
    }
status_context = Kontext: { $used } von { $window } Tokens ({ $percent } %)
status_context_unknown = Kontext: Platz für { $window } Tokens; die nächste Antwort zeigt, wie viele belegt sind
status_replying = Eine Antwort läuft; in der Warteschlange: { $waiting }
status_fallback = Die letzte Antwort kam vom Ersatzmodell { $model }, dort gilt die Stufe { $level }.
status_latest_pick = Zuletzt gewählt: { $level }
status_no_pick = Noch keine Stufe gewählt; vorerst gilt { $level }

## Around an answer

reasoning_title = Gedankengang
reply_cut = Die Antwort wurde am Token-Limit abgeschnitten. Bitte mich weiterzuschreiben, oder senke die Denkstufe.
reply_interrupted = Neustarts haben diese Antwort immer wieder unterbrochen, deshalb habe ich sie aufgegeben. Bitte frag noch einmal.
done_by_other_replica = Eine andere Instanz hat das erledigt; das Ergebnis steht im Verlauf.
failed_on_other_replica = Eine andere Instanz hat das übernommen und keine Antwort hinterlassen.
no_model = Es ist noch kein Modell eingerichtet. Setze den Schlüssel eines Anbieters, etwa ANTHROPIC_API_KEY, OPENAI_API_KEY oder GEMINI_API_KEY, oder starte Ollama mit einem Modell, und starte thinkd dann neu. Du kannst auch „thinkd init“ ausführen oder in der Konfiguration unter agents.defaults.model ein Modell angeben.
fallback_used =
    { $cause }
    Stattdessen antwortet { $model } auf der Denkstufe { $level }.
footer = { $model } · { $level } · { $input } · { $output } Tokens · { $seconds } s · { $cost }
footer_input = { $tokens } Eingabe
footer_cached_input = { $tokens } Eingabe ({ $percent } % aus dem Cache)
footer_cost = etwa { $cost }
footer_cost_unknown = Kosten unbekannt
tokens_split = { $thinking } Nachdenken + { $answer } Antwort
tokens_estimated = etwa { $split } = { $total }
tool_line = { $emoji } { $title }: { $explanation }
tool_finished = ✅ { $title } beendet: { $explanation }
tool_no_output = { $emoji } { $title }: keine Ausgabe.
tool_output =
    { $emoji } { $title }, Ausgabe:
    { $output }
tool_failed = ⚠️ { $title } fehlgeschlagen: { $reason }
tool_failure_hidden = /verbose voll zeigt den Grund

## Damaged data

conversation_damaged = Die gespeicherten Daten dieses Gesprächs sind beschädigt, ich kann sie nicht lesen. Mit /new beginnst du ein neues.
queued_message_damaged = Eine Nachricht, die auf eine Antwort wartete, wurde in meinem Speicher beschädigt. Bitte schick sie noch einmal.
unsent_message_damaged = Eine Nachricht von mir wurde in meinem Speicher beschädigt, bevor ich sie senden konnte. /retry beantwortet deine letzte Frage neu.
history_entry_damaged = Dieser Teil des Gesprächs ist beschädigt. Mit /new beginnst du ein neues.

## Attachments

cannot_read = Das kann ich nicht lesen ({ $name }): { $reason }.
attachment_unsupported = Ich lese nur Text, Fotos, Audio sowie PDF-, docx-, xlsx- und pptx-Dateien
attachment_needs_vision = Dieses Modell nimmt keine Bilder an; /model zeigt die anderen
attachment_too_large = Die Datei ist größer als { $size }
attachment_empty = Die Datei ist leer
too_many_attachments = Ich lese höchstens { $limit } Dateien pro Nachricht
attachment_lost = Meine Kopie der Datei fehlt oder ist beschädigt; schick sie noch einmal
attachment_saved = Ich habe die Datei im Arbeitsordner als { $path } gespeichert
attachment_not_stored = Ich konnte die Datei nicht speichern, vermutlich ist meine Festplatte voll; schick sie später noch einmal
image_too_many_pixels = Das Bild hat zu viele Pixel; schick ein kleineres
image_undecodable = Das Bild ist beschädigt oder zu groß zum Dekodieren
document_has_no_text = Die Datei enthält keinen Text, den ich auslesen kann; falls sie ein Scan ist, schick die Seiten als Fotos
document_encrypted = Die Datei ist mit einem Passwort geschützt; schick eine Kopie ohne Passwort
document_too_long = Der Text ist länger als { $kilobytes } KB; schick einen Teil davon
document_unreadable = Die Datei ist beschädigt, oder das Lesen braucht zu viel Speicher oder Zeit
transcript_title = Transkript
transcription_off = Die Transkription ist ausgeschaltet
no_speech_model = Ich habe kein Modell zur Spracherkennung; mein Betreiber kann eines unter tools.media.audio.models angeben oder, falls das Modell dieses Chats kein lokales ist, einen Schlüssel für OpenAI, Groq, Mistral oder Gemini setzen
audio_unsupported = Ich transkribiere nur Audio in Ogg, MP3, M4A, WAV, FLAC und WebM
no_speech = Ich habe darin keine Sprache gehört
transcription_failed = Die Transkription ist fehlgeschlagen. { $cause }
attachment_download_failed = Das Herunterladen ist fehlgeschlagen ({ $cause })

## Heartbeats and scheduled jobs

prompt_has_no_question = Der Prompt braucht Text für das Modell, nicht nur Direktiven oder einen Befehl.
skipped_still_running = Der vorige Lauf war noch nicht fertig.
skipped_empty_checklist = Die Checkliste ist leer. Schreib etwas in die HEARTBEAT.md im Arbeitsordner oder nutze `thinkd heartbeat scratch`.
skipped_outside_hours = Es war außerhalb der aktiven Zeiten.
skipped_idle = Der Empfänger hat länger als pauseAfterIdle nichts geschrieben.
skipped_no_owner = Es gibt noch keinen Betreiber, den ich benachrichtigen könnte. Nutze den Betreiber-Link aus `thinkd open` oder lege ein Ziel fest.
skipped_no_bot = Der Bot, der an das Ziel zustellt, ist nicht mehr konfiguriert.
skipped_no_agent = Der zugehörige Agent steht nicht mehr in der Konfiguration.
skipped_no_access = Wer die Aufgabe angelegt hat, darf in ihrem Chat nicht mehr schreiben.
missed_too_late = thinkd lief erst mehr als eine Stunde nach dem Termin wieder.
heartbeat_failing = Der Heartbeat schlägt immer wieder fehl und läuft deshalb seltener, bis er wieder funktioniert. { $cause }
reminder = Erinnerung: { $words }
reminder_was_due = (Das war fällig am { $time }.)
superseded = Die Nachricht wartete noch auf den Versand, als ein neueres Ergebnis sie ersetzte.
delivery_refused = Die Plattform hat die Nachricht abgelehnt: { $cause }
job_failed = Die geplante Aufgabe „{ $name }“ ist fehlgeschlagen. { $cause }

## Errors of models and providers

provider_needs_key = Der Anbieter { $provider } braucht einen API-Schlüssel; setze models.providers.{ $provider }.apiKey.
model_declined = { $model } hat die Antwort verweigert ({ $reason }).
reply_malformed = { $model } hat seine Antwort nicht beendet ({ $reason }).
provider_unreachable = Der Anbieter { $provider } ist nicht erreichbar ({ $reason }).
model_silent = { $model } hat { $seconds } s lang nichts gesendet.
connection_interrupted = Die Verbindung zu { $provider } ist während der Antwort abgebrochen.
invalid_stream = Der Anbieter { $provider } hat etwas gesendet, das nicht { $api } entspricht; prüfe seine baseUrl und api.
reply_over_limit = { $model } hat das Limit von 8 MB oder einer Stunde pro Antwort überschritten.
key_missing = Für { $provider } fehlt ein Schlüssel; setze { $variable } oder models.providers.{ $provider }.apiKey.
invalid_header = Der Schlüssel oder ein Header von { $provider } enthält Zeichen, die in einem HTTP-Header nicht erlaubt sind.
key_rejected = Der Anbieter { $provider } hat den API-Schlüssel abgelehnt ({ $cause }).
authentication_error = Authentifizierungsfehler
quota_used = Das Kontingent oder Guthaben bei { $provider } ist aufgebraucht ({ $cause }).
provider_redirects = Der Anbieter { $provider } leitet Anfragen um ({ $cause }); setze seine baseUrl auf die endgültige Adresse.
model_access_denied = Der Anbieter { $provider } hat den Zugriff auf { $model } verweigert ({ $cause }).
model_not_found = Der Anbieter { $provider } hat unter seiner Adresse kein Modell { $model } ({ $cause }).
rate_limited = Der Anbieter { $provider } drosselt die Anfragen ({ $cause }).
context_overflow = Das ist mehr, als in den Kontext von { $model } passt ({ $cause }).
reasoning_rejected = Der Anbieter { $provider } hat den früheren Gedankengang abgelehnt ({ $cause }).
provider_failed = Der Anbieter { $provider } hat eine Störung ({ $cause }).
request_refused = Der Anbieter { $provider } hat die Anfrage abgelehnt ({ $cause }).
workspace_needed = Der Schlüssel für { $provider } gehört zu keinem bestimmten Workspace; setze anthropic-workspace-id in models.providers.{ $provider }.headers.
history_withheld =
    Der Anbieter { $provider } lehnt { $count ->
        [one] eine frühere Nachricht oder Werkzeugausgabe
       *[other] { $count } frühere Nachrichten oder Werkzeugausgaben
    } in diesem Chat ab, deshalb sieht das Modell sie nicht mehr.
level_rejected = { $model } hat die Denkstufe { $asked } abgelehnt, deshalb gilt { $used }.
level_field_rejected = { $model } hat die Denkstufe { $asked } abgelehnt, deshalb wird keine Stufe übermittelt, und es gilt der Standard des Modells.
model_needs_runtime = { $model } braucht sein Kommandozeilenprogramm und lässt sich nicht direkt aufrufen.
no_fallback_answered = { $first } Auch kein Ersatzmodell hat geantwortet. { $cause }
token_limit_before_answer = { $model } hat sein Token-Limit erreicht, bevor es geantwortet hat; versuch es mit einer niedrigeren Denkstufe.
empty_reply = { $model } hat eine leere Antwort geliefert.
nothing_after_tools = Das Modell hat seine Werkzeuge genutzt und danach nichts mehr gesagt.
empty_summary = { $model } hat eine leere Zusammenfassung geliefert.
tool_step_limit = Ich habe beim Limit von { $steps } Werkzeugschritten pro Nachricht aufgehört.

## Errors of the claude and codex programs

programs_busy = Es laufen schon { $count } Modellprogramme; versuch es gleich noch einmal.
program_not_found = Das Programm { $name } wurde nicht gefunden: Installiere es oder gib seinen Pfad beim Anbieter unter „command“ an.
program_cannot_start = Das Programm { $name } lässt sich nicht starten: { $kind }.
program_failed = Das Programm { $name } ist fehlgeschlagen: { $cause }.
program_not_signed_in = Das Programm { $name } ist nicht angemeldet, oder sein Schlüssel wurde abgelehnt.
program_exited = Das Programm { $name } hat sich mit dem Exit-Code { $code } beendet, bevor es geantwortet hat.
program_killed = Das Programm { $name } wurde von außen beendet.
program_silent = Es hat { $seconds } s lang nichts gesendet
program_call_limit = Es hatte nach { $calls } Modellaufrufen noch keine Antwort
program_turn_interrupted = Der Durchlauf wurde unterbrochen
history_not_written = Der Verlauf lässt sich nicht in eine Datei für claude schreiben: { $kind }.
program_refused = Das Modell hat die Antwort verweigert
program_reply_interrupted = Die Antwort ist abgebrochen

## Titles of tools

title_unknown = Werkzeug
title_exec = Befehl
title_read = Lesen
title_write = Schreiben
title_edit = Bearbeiten
title_send_file = Datei senden
title_llm_task = LLM-Aufgabe
title_subagent = Subagent
title_web_fetch = Webabruf
title_web_search = Websuche
title_memory = Gedächtnis
title_skill = Skill
file_is_personal = Diese Datei ist privat
file_is_empty = Die Datei ist leer
file_too_large_to_send = Die Datei ist zu groß für diesen Chat
file_has_no_recipient = Es gibt keinen Empfänger für die Datei
too_many_files_sent = zu viele Dateien
title_cron = Zeitplan
title_in_subagent = { $title } (Subagent { $number })

## Why a tool failed

timed_out = Zeitüberschreitung nach { $seconds } s
exit_code = Exit-Code { $code }
ended_by_signal = durch ein Signal beendet
bad_arguments = ungültige Argumente
store_failed = Fehler im Datenspeicher
no_such_tool = unbekanntes Werkzeug
owner_refused = von einem Betreiber abgelehnt
approval_expired = nicht rechtzeitig erlaubt
fetch_failed = Die Seite ließ sich nicht lesen
search_failed = Die Suche lieferte einen Fehler
address_not_public = Die Adresse ist nicht öffentlich
url_not_given = Niemand hat diese URL genannt
outside_workspace = Der Pfad liegt außerhalb des Arbeitsordners
permission_denied = Zugriff verweigert
no_such_file = Datei nicht gefunden
io_failed = Ein-/Ausgabefehler
file_not_editable = Die Datei lässt sich nicht bearbeiten
change_too_large = Die Änderung ist zu groß, um sie einem Betreiber zu zeigen
file_changed_meanwhile = Die Datei hat sich geändert, während die Erlaubnis ausstand
edit_text_missing = Der Text steht nicht in der Datei
edit_text_ambiguous = Der Text kommt mehrfach vor
reply_not_json = Die Antwort ist kein JSON
too_many_subagents = zu viele Subagenten
no_such_model = unbekanntes Modell
level_not_available = Diese Denkstufe ist nicht verfügbar
model_did_not_answer = Das Modell hat nicht geantwortet
too_many_notes = zu viele Notizen
no_such_note = Notiz nicht gefunden
notes_busy = Die Notizen werden gerade geändert
server_no_result = Der Server hat kein Ergebnis geliefert
server_refused = Der Server hat den Aufruf abgelehnt
server_lost = Die Verbindung zum Server ist abgebrochen
server_unavailable = Der Server ist nicht verfügbar
server_timed_out = Der Server hat nicht rechtzeitig geantwortet
tool_reported_error = Das Werkzeug hat einen Fehler gemeldet
too_many_jobs = zu viele geplante Aufgaben

## Lines of /trace

memory_skipped = Active Memory: übersprungen, da dieser Chat geteilt ist
tools_withheld = Die Betreiber-Werkzeuge sind aus, da in dieser Sitzung jemand anderes geschrieben hat; /new leert sie
memory_failed = Active Memory: fehlgeschlagen ({ $error })
memory_recalled = Active Memory: { $count } von { $total } Notizen in { $time } ms abgerufen
mcp_trace = MCP { $server }: { $outcome }
mcp_tools = { $count ->
    [one] 1 Werkzeug
   *[other] { $count } Werkzeuge
    }
mcp_unavailable = nicht verfügbar: { $cause }

## What a shell command does

shell_action = { $action ->
    [check_js_syntax] JS-Syntax prüfen
    [run_inline_javascript] JavaScript-Code ausführen
    [run_node] node ausführen
    [run_inline_python] Python-Code ausführen
    [run_python_module] Python-Modul ausführen
    [run_python] Python ausführen
    [check_git_status] Git-Status prüfen
    [show_git_changes] Git-Änderungen zeigen
    [show_git_history] Git-Verlauf zeigen
    [run_git] git ausführen
    [run_tests] Tests ausführen
    [run_cargo] cargo ausführen
    [run_npm] npm ausführen
    [run_make] make ausführen
    [list_files] Dateien auflisten
    [find_files] Dateien suchen
    [search] suchen
    [show] anzeigen
    [show_first_lines] die ersten Zeilen zeigen
    [show_last_lines] die letzten Zeilen zeigen
    [count_text] Text zählen
    [create_folder] Ordner anlegen
    [remove] löschen
    [copy] kopieren
    [move] verschieben
    [fetch_url] eine URL abrufen
    [print_text] Text ausgeben
    [show_current_folder] den aktuellen Ordner zeigen
    [show_date] das Datum zeigen
    [check_disk_space] Speicherplatz prüfen
    [list_processes] Prozesse auflisten
    [wait] warten
   *[other] einen Befehl ausführen ({ $action })
    }
shell_action_on = { $action ->
    [check_js_syntax] JS-Syntax von { $operand } prüfen
    [run_node] { $operand } mit node ausführen
    [run_python_module] Python-Modul { $operand } ausführen
    [run_python] { $operand } mit Python ausführen
    [run_git] git { $operand } ausführen
    [run_cargo] cargo { $operand } ausführen
    [run_npm] npm { $operand } ausführen
    [run_make] make { $operand } ausführen
    [list_files] Dateien in { $operand } auflisten
    [find_files] Dateien in { $operand } suchen
    [search] nach { $operand } suchen
    [show] { $operand } anzeigen
    [show_first_lines] die ersten Zeilen von { $operand } zeigen
    [show_last_lines] die letzten Zeilen von { $operand } zeigen
    [count_text] Text in { $operand } zählen
    [create_folder] Ordner { $operand } anlegen
    [remove] { $operand } löschen
    [copy] { $operand } kopieren
    [move] { $operand } verschieben
   *[other] einen Befehl ({ $action }) auf { $operand } anwenden
    }
shell_run = { $program } ausführen
shell_write_to = in { $file } schreiben
shell_unknown = einen Befehl ausführen
shell_then = { $first }, dann { $second }
shell_and_more = { $actions } und mehr
