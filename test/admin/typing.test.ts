// Commands as people type them.
import { expect, test } from 'vitest';
import { commandsOf } from '../../src/commands/command.ts';
import { findCommand, parseInput } from '../../src/commands/parse.ts';
import { FEATURES } from '../../src/features.ts';

function read(line) {
  const { command, rest } = findCommand(commandsOf({ features: FEATURES }), line);
  return parseInput(command, rest);
}

test.for([
  ['Space Add Team', 'space add team'],
  ['audit Export=CSV', 'audit export=csv'],
  ['rule add refund askin=here', 'rule add refund askIn=here'],
  ['rule add refund approvers=slack:U1, slack:U2 quorum=2', 'rule add refund approvers=slack:U1,slack:U2 quorum=2'],
  ['schedule add mon, thu 9:00, 17:30 Post it', 'schedule add mon,thu 9:00,17:30 Post it'],
  ['schedule add mon 9:00 Post it Zone=Asia/Tokyo', 'schedule add mon 9:00 Post it zone=Asia/Tokyo'],
  ['schedule pause `15dd9640ee`', 'schedule pause 15dd9640ee'],
])('%j is read as %j', ([typed, meant]) => {
  expect(read(typed)).toEqual(read(meant));
});

test.for([
  ['bot set main instructions `Yes`', { value: '`Yes`' }],
  ['bot set main instructions Be brief, and kind', { value: 'Be brief, and kind' }],
  ['run deploy Arguments=-v', { arguments: 'Arguments=-v' }],
  ['knowledge remove "a," billing', { source: 'a,', bot: 'billing' }],
])('%j keeps its text as it was typed', ([typed, input]) => {
  expect(read(typed)).toMatchObject(input);
});
