/** Every page works without this. It adds tabs, copy buttons and the tool picker's search. */
export const SCRIPT = `
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
for (const element of all('[data-scripted]')) element.hidden = false;

const tabs = all('[role=tab]');
function select(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = tab === chosen;
    tab.tabIndex = tab === chosen ? 0 : -1;
    document.getElementById(tab.getAttribute('aria-controls')).hidden = tab !== chosen;
  }
}
select(tabs[0]);
for (const [index, tab] of tabs.entries()) {
  tab.onclick = () => select(tab);
  tab.onkeydown = (event) => {
    const to = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    select(tabs.at(to));
    tabs.at(to).focus();
  };
}

for (const button of all('.snippet button')) {
  button.onclick = async () => {
    const code = button.parentElement.querySelector('pre');
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = 'Copied';
    } catch {
      // Browsers keep the clipboard from pages that came over plain HTTP.
      button.textContent = 'Selected';
    }
  };
  button.onblur = () => (button.textContent = 'Copy');
}

const picker = document.querySelector('.picker');
if (picker) {
  const search = picker.querySelector('[type=search]');
  const rows = all('.tool', picker).map((row) => ({
    row,
    box: row.querySelector('input'),
    text: row.querySelector('label').textContent.toLowerCase(),
  }));
  const shown = () => rows.filter(({ row }) => !row.hidden);
  function update() {
    const words = search.value.toLowerCase().split(' ');
    for (const { row, text } of rows) row.hidden = !words.every((word) => text.includes(word));
    const on = rows.filter(({ box }) => box.checked);
    picker.querySelector('output').value = shown().length + ' shown, ' + on.length + ' of ' + rows.length + ' on';
  }
  picker.oninput = update;
  search.onkeydown = (event) => event.key !== 'Enter';
  for (const button of all('[data-switch]', picker)) {
    button.onclick = () => {
      for (const { box } of shown()) box.checked = button.dataset.switch === 'on';
      update();
    };
  }
  update();
}
`;
