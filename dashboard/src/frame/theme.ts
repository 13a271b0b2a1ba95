// The page is as light or dark as the system, unless the user has chosen the opposite.

const storageKey = "drover-theme";

export function restoreTheme(): void {
  document.documentElement.style.colorScheme = localStorage.getItem(storageKey) ?? "";
}

export function switchTheme(): void {
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  if (localStorage.getItem(storageKey) === opposite) localStorage.removeItem(storageKey);
  else localStorage.setItem(storageKey, opposite);
  restoreTheme();
}
