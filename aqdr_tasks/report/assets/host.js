// Inside Airflow the page is a frame, and takes its address and its theme from the window round it.
// A frame in a notebook or on another site has no address to keep a view in.
var host = window;
try {
  if (location.protocol === "about:") host = null;
  else if (parent.location.origin === location.origin) host = parent;
} catch {
  host = window;
}
if (host && host !== window) {
  const root = host.document.documentElement;
  const followTheme = () => {
    const theme = ["dark", "light"].find((name) => root.classList.contains(name));
    document.documentElement.style.colorScheme = theme ?? "";
  };
  followTheme();
  new MutationObserver(followTheme).observe(root, { attributeFilter: ["class"] });
  const days = [...new URLSearchParams(host.location.search)].filter(([name]) => /^(start|end)$/.test(name));
  if (days.length && !location.search) location.replace(`?${new URLSearchParams(days)}`);
}
