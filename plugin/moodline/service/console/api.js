// Calls to the service, and the operator's session.

import { notice } from "./dom.js";

const STORED = "moodline.session";

export const session = () => JSON.parse(localStorage.getItem(STORED));

export function keepSession(value) {
  if (value) localStorage.setItem(STORED, JSON.stringify(value));
  else localStorage.removeItem(STORED);
  dispatchEvent(new Event("session"));
}

export class Offline extends Error {}

/** `fields` go in the query of a GET or DELETE, and else in the body. A `file` is the body, with the fields in the query. */
export async function call(method, path, fields = {}, file = null) {
  const inQuery = method !== "POST" || file;
  const token = session()?.token;
  let response, answer;
  try {
    response = await fetch(`v1/${path}${inQuery ? `?${new URLSearchParams(fields)}` : ""}`, {
      method,
      headers: token ? { authorization: `Bearer ${token}` } : {},
      body: file ?? (inQuery ? null : JSON.stringify(fields)),
      signal: file ? null : AbortSignal.timeout(15000),
    });
    answer = await response.json();
  } catch {
    answer = null;
  }
  const offline = !answer || response.status === 503;
  document.getElementById("offline").hidden = !offline;
  if (offline) throw new Offline("The service cannot be reached. Try again in a moment.");
  if (response.status === 401 && token) keepSession(null);
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** For something that the operator asked for: says why it failed, and then gives null. */
export async function act(...request) {
  try {
    return await call(...request);
  } catch (error) {
    notice(error.message, true);
    return null;
  }
}

export const newId = () => [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("");
