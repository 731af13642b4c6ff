import { EventEmitter, once } from "node:events";

import { serve } from "./serve.js";

export const BOT_TOKEN = "1:dummy";
const BOT = {
  id: 1,
  is_bot: true,
  first_name: "Demo",
  username: "demo_bot",
  can_join_groups: true,
  can_read_all_group_messages: false,
  supports_inline_queries: false,
  has_main_web_app: false,
};

const message = (id, person, from, text) => ({
  message_id: id,
  date: Math.floor(Date.now() / 1000),
  chat: { id: person, type: "private" },
  from,
  text,
});

/** As much of the Bot API as direct chats need. */
export async function fakeTelegram(t) {
  const updates = [];
  const sent = [];
  const arrivals = new EventEmitter();
  const send = (body) => message(sent.push(body.text), Number(body.chat_id), BOT, body.text);
  const methods = {
    getme: () => BOT,
    getwebhookinfo: () => ({ url: "", has_custom_certificate: false, pending_update_count: 0 }),
    sendmessage: send,
    editmessagetext: send,
    async getupdates({ offset = 0, timeout }) {
      const waiting = () => updates.filter((update) => update.update_id >= offset);
      if (timeout && !waiting().length) await once(arrivals, "update");
      return waiting();
    },
  };
  const url = await serve(t, async (path, body, response) => {
    if (!path.startsWith(`/bot${BOT_TOKEN}/`)) {
      return response
        .writeHead(401)
        .end(JSON.stringify({ ok: false, error_code: 401, description: "Unauthorized" }));
    }
    const result = (await methods[path.split("/").at(-1).toLowerCase()]?.(body)) ?? true;
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ ok: true, result }));
  });
  return {
    url,
    sent,
    /** The person 8 adds the bot to a group. */
    addBot(id, title) {
      const change = {
        chat: { id, type: "group", title },
        from: { id: 8, is_bot: false, first_name: "Person 8" },
        date: 1,
        old_chat_member: { user: BOT, status: "left" },
        new_chat_member: { user: BOT, status: "member" },
      };
      updates.push({ update_id: updates.length + 1, my_chat_member: change });
      arrivals.emit("update");
    },
    type(person, text, name = `Person ${person}`) {
      const id = updates.length + 1;
      const from = { id: person, is_bot: false, first_name: name };
      updates.push({ update_id: id, message: message(id, person, from, text) });
      arrivals.emit("update");
    },
  };
}
