// `drover dashboard` puts the login after the `#` of its URL. It moves from there to this tab's
// storage, so that it is in no bookmark or picture of the screen, and outlasts a reload.

export interface Login {
  model: string;
  token: string;
}

const storageKey = "drover-login";

export function takeLogin(): Login | null {
  if (new URLSearchParams(location.hash.slice(1)).has("token")) {
    sessionStorage.setItem(storageKey, location.hash.slice(1));
    history.replaceState(null, "", location.pathname);
  }
  const kept = new URLSearchParams(sessionStorage.getItem(storageKey) ?? "");
  const token = kept.get("token");
  return token ? { model: kept.get("model") ?? "", token } : null;
}

export function logOut(): void {
  sessionStorage.removeItem(storageKey);
  location.reload();
}
