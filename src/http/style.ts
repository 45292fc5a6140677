/** What every page shares: the colours of light and dark, type, and plain form controls. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --ground: #f5f6f9; --surface: #fff; --sunken: #eef0f5; --line: #dde0e8; --edge: #8a91a3;
  --text: #1b1e28; --quiet: #596175; --accent: #434fc9; --on-accent: #fff;
  --good: #11703f; --warn: #8a5700; --bad: #b92b2b;
}
@media (prefers-color-scheme: dark) {
  :root {
    --ground: #101218; --surface: #191c25; --sunken: #232734; --line: #2d3241; --edge: #687088;
    --text: #e7e9f0; --quiet: #9ea6bb; --accent: #97a1ff; --on-accent: #101218;
    --good: #5fd39a; --warn: #edb952; --bad: #ff8f8a;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0; background: var(--ground); color: var(--text); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.5rem; line-height: 1.25; letter-spacing: -.01em; }
h2 { margin: 0; font-size: 1rem; }
a { color: var(--accent); text-underline-offset: 2px; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
code, pre { font: .87em/1.5 ui-monospace, Menlo, Consolas, monospace; }
pre { margin: .5rem 0; padding: .75rem; border-radius: 8px; background: var(--sunken); white-space: pre-wrap; }
pre code { font: inherit; }
p > code, li > code { padding: .1em .35em; border-radius: 4px; background: var(--sunken); }
small, .quiet { color: var(--quiet); font-weight: 400; }
small { display: block; font-size: .84rem; }
.lines { white-space: pre-wrap; }
.brand { display: inline-flex; gap: .5rem; align-items: center; font-weight: 700; white-space: nowrap; }
.brand svg { width: 24px; height: 24px; }
.good { --tone: var(--good); }
.warn { --tone: var(--warn); }
.bad { --tone: var(--bad); }
.notice { margin: 1rem 0; padding: .7rem 1rem; border-left: 3px solid var(--tone); border-radius: 6px; background: color-mix(in srgb, var(--tone) 11%, var(--surface)); }
.prose { overflow-x: auto; }
.prose > :first-child { margin-top: 0; }
.prose > :last-child { margin-bottom: 0; }
.prose :is(h1, h2, h3) { margin: 1em 0 .3em; font-size: 1.05em; }
.prose table { border-collapse: collapse; overflow-wrap: normal; }
.prose :is(th, td) { padding: .3rem .6rem; border: 1px solid var(--line); }

input, textarea, select, button { font: inherit; color: inherit; accent-color: var(--accent); }
label, legend { display: block; padding: 0; font-weight: 600; }
input:not([type=checkbox], [type=radio]), textarea, select {
  display: block; width: 100%; min-height: 2.5rem; margin: .25rem 0; padding: .4rem .65rem;
  border: 1px solid var(--edge); border-radius: 8px; background: var(--surface); font-weight: 400;
}
::placeholder { color: var(--edge); }
[type=checkbox], [type=radio] { flex: none; width: 1.1rem; height: 1.1rem; margin: 0; }
fieldset { min-width: 0; margin: 0; padding: 0; border: 0; }
label:has(> [type=checkbox], > [type=radio]) { display: flex; gap: .6rem; align-items: center; min-height: 2.1rem; font-weight: 400; }
button, .button {
  display: inline-flex; align-items: center; justify-content: center; min-height: 2.5rem; padding: 0 1.1rem;
  border: 1px solid var(--accent); border-radius: 8px; background: var(--accent); color: var(--on-accent);
  font-weight: 600; text-decoration: none; overflow-wrap: normal; cursor: pointer;
}
:is(button, .button):hover { filter: brightness(1.08); }
.secondary, .sheet button ~ button { border-color: var(--line); background: var(--surface); color: var(--text); }

.sheet { max-width: 32rem; margin: 10vh auto 2rem; padding: 2rem; border: 1px solid var(--line); border-radius: 14px; background: var(--surface); }
.sheet > h1 { margin: 1.25rem 0 .75rem; }
.sheet > :last-child { margin-bottom: 0; }
.sheet form { display: grid; gap: 1rem; margin-top: 1.25rem; }
@media (max-width: 34rem) {
  body { font-size: 16px; }
  .sheet { margin: 1rem; padding: 1.25rem; }
}
`;
