export const CONSOLE_STYLE = `
.skip { position: absolute; top: .5rem; left: .5rem; }
.skip:not(:focus) { clip-path: inset(50%); }
.bar, #content { padding-inline: max(1rem, 50% - 37rem); }
.bar { display: flex; flex-wrap: wrap; gap: 0 2rem; align-items: center; border-bottom: 1px solid var(--line); background: var(--surface); }
.bar nav { display: flex; flex: 1; gap: 1.4rem; white-space: nowrap; }
.bar nav a { padding: 1rem 0 .9rem; border-bottom: 2px solid transparent; color: var(--quiet); font-weight: 500; text-decoration: none; }
.bar nav a:hover { color: var(--text); }
.bar nav [aria-current=page] { border-color: var(--accent); color: var(--text); }
.bar form { display: flex; gap: .75rem; align-items: center; margin-left: auto; font-size: .87rem; }
.bar button { min-height: 2rem; padding: 0 .75rem; }
#content { padding-bottom: 3rem; }
.heading { display: flex; flex-wrap: wrap; gap: .75rem; align-items: center; justify-content: space-between; margin: 1.6rem 0 1.1rem; }
.buttons { display: flex; flex-wrap: wrap; gap: .5rem; align-items: center; }
.switcher { display: flex; flex-wrap: wrap; gap: 2px; width: fit-content; padding: 3px; border: 1px solid var(--line); border-radius: 10px; background: var(--sunken); }
.switcher > * { min-height: 0; padding: .3rem .8rem; border: 0; border-radius: 7px; background: none; color: var(--quiet); font-weight: 500; text-decoration: none; }
.switcher > :is([aria-current=page], [aria-selected=true]) { background: var(--surface); color: var(--text); box-shadow: 0 1px 2px #0003; }

.panel { min-width: 0; margin: 0 0 1rem; padding: 1rem 1.15rem; border: 1px solid var(--line); border-radius: 12px; background: var(--surface); }
.panel > h2 { margin-bottom: .4rem; }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(19rem, 100%), 1fr)); gap: 0 1rem; }
.empty { margin: 1.5rem 0; color: var(--quiet); text-align: center; }
.more { text-align: center; }
.badge { padding: .1rem .55rem; border-radius: 1rem; background: color-mix(in srgb, currentColor 12%, transparent); color: var(--tone, var(--quiet)); font-size: .8rem; font-weight: 600; white-space: nowrap; }
.rows { margin: 0; padding: 0; list-style: none; }
.rows li { display: flex; gap: 1rem; align-items: center; justify-content: space-between; padding: .55rem 0; }
.rows li + li { border-top: 1px solid var(--line); }
.rows li > :first-child { flex: 1; }
.rows .budget { flex-wrap: wrap; gap: 0 1rem; }
.budget > ::first-letter { text-transform: uppercase; }
progress { display: block; width: 100%; height: 6px; margin: .35rem 0; overflow: hidden; border: 0; border-radius: 3px; background: var(--sunken); appearance: none; }
progress::-webkit-progress-bar { background: none; }
progress::-webkit-progress-value { background: var(--tone, var(--accent)); }
progress::-moz-progress-bar { background: var(--tone, var(--accent)); }

.charts { display: flex; flex-wrap: wrap; gap: 0 1rem; }
.chart { flex: 1 1 10rem; }
.chart figcaption { color: var(--quiet); font-size: .87rem; }
.chart strong { display: block; color: var(--text); font-size: 1.6rem; letter-spacing: -.02em; }
.chart svg { display: block; width: 100%; height: 4.5rem; margin: .5rem 0 .3rem; border-bottom: 1px solid var(--line); fill: var(--tone, var(--accent)); }
.chart .day { fill: transparent; }
.chart g:hover .day { fill: var(--sunken); }
.chart small { display: flex; justify-content: space-between; font-size: .75rem; }

.records, .figures { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th { color: var(--quiet); font-size: .8rem; text-align: left; white-space: nowrap; }
th, td { padding: .55rem 1rem .55rem 0; vertical-align: top; }
td { border-top: 1px solid var(--line); }
td a:not(:hover) { text-decoration: none; }
.records td > div { min-width: 6rem; }
.figures :is(th, td):not(:first-child) { padding-inline: .75rem 0; text-align: right; white-space: nowrap; }
time { white-space: nowrap; }
b { font-weight: 600; }
.json { color: var(--quiet); font-size: .8rem; word-break: break-all; }
b + .json { display: block; }
summary { color: var(--quiet); cursor: pointer; }
.filters { display: flex; flex-wrap: wrap; gap: .4rem .6rem; align-items: end; margin-bottom: 1rem; }
.filters label { flex: 1 1 8rem; max-width: 18rem; font-size: .84rem; }
.filters :is(input, select) { height: 2.5rem; font-size: .94rem; }
.filters button { margin-bottom: .25rem; }

.exchange header { display: flex; flex-wrap: wrap; gap: .2rem .5rem; align-items: center; font-weight: 600; }
.exchange time { margin-left: auto; color: var(--quiet); font-size: .84rem; font-weight: 400; }
.exchange > p { margin: .25rem 0 0; }
.hand-off { margin-left: min(2.5rem, 5vw); border-left: 3px solid var(--accent); }
.answer { display: grid; grid-template-columns: minmax(0, 1fr); gap: .5rem; margin-top: .85rem; padding-top: .85rem; border-top: 1px solid var(--line); }
.answer > header { color: var(--accent); }
.action { padding: .55rem .8rem; border: 1px solid var(--line); border-radius: 8px; background: var(--ground); }
.action summary { font-size: .87rem; }

html:has(.picker) { scroll-padding-top: 10rem; }
.picker { padding-block: 0 .5rem; }
.toolbar { position: sticky; top: 0; padding: .75rem 0; border-bottom: 1px solid var(--line); background: var(--surface); }
.toolbar input[type=search] { flex: 1 1 9rem; width: auto; min-width: 0; margin: 0; }
.toolbar output { margin-inline: .25rem auto; font-size: .87rem; }
.rows .tool { flex-wrap: wrap; gap: 0 1rem; padding: .4rem 0; }
.rows .tool > label { flex: 1 1 20rem; }
.tool .badge { margin-right: .25rem; }
.tool fieldset { display: flex; gap: 1.25rem; padding-left: 1.7rem; font-size: .87rem; }
.tool:not(:has([name=on]:checked)) fieldset { display: none; }
[role=tablist] { margin-top: .75rem; }
[role=tabpanel] h3 { margin: 1rem 0 .25rem; font-size: .94rem; }
.snippet { display: flex; gap: .5rem; align-items: start; margin: .6rem 0; }
.snippet pre { flex: 1; min-width: 0; margin: 0; padding-block: .62rem; }
.snippet button { min-width: 5.5rem; padding: 0; }

@media (max-width: 52rem) {
  .bar { padding-top: .6rem; }
  .bar form span { max-width: 22vw; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .bar nav { flex-basis: 100%; order: 1; gap: .6rem; justify-content: space-between; overflow-x: auto; font-size: .84rem; }
  .bar nav a { padding: .7rem 0; outline-offset: -2px; }
  .heading .button, .toolbar button { padding: 0 .7rem; font-size: .87rem; }
  .exchange time, .toolbar output { flex-basis: 100%; }
  .toolbar button { flex: auto; }
  .snippet { flex-direction: column; align-items: stretch; }
  .records thead { display: none; }
  .records tr { display: block; padding: .6rem 0; }
  .records tr + tr { border-top: 1px solid var(--line); }
  .records td { display: grid; grid-template-columns: 5.5rem minmax(0, 1fr); padding: .15rem 0; border: 0; }
  .records td::before { content: attr(data-heading); color: var(--quiet); font-size: .84rem; line-height: 1.8; }
}
`;
