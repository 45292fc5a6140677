// Commands as people type them.
import { expect, test } from 'vitest';
import { commandsOf } from '../../src/commands/command.ts';
import { findCommand, parseInput } from '../../src/commands/parse.ts';
import { parseArguments } from '../../src/commands/tool-arguments.ts';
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
  ['knowledge remove „Mein Handbuch.pdf“', 'knowledge remove "Mein Handbuch.pdf"'],
  ['knowledge remove « Mon guide.pdf »', 'knowledge remove "Mon guide.pdf"'],
  ['knowledge remove ‘Bob’s notes.md’', 'knowledge remove "Bob’s notes.md"'],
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

const tool = { offer: { inputSchema: { properties: { n: { type: 'number' }, text: { type: 'string' } } } } };

test.for([
  ['n=0.125 text=1234567890123456789', { n: 0.125, text: '1234567890123456789' }],
  ['n=1.1250 tags=[“a”,“b”]', { n: 1.125, tags: ['a', 'b'] }],
  ['{„n“: 1.125}', { n: 1.125 }],
])('the arguments %s are read as they were meant', ([typed, args]) => {
  expect(parseArguments(typed, tool)).toEqual(args);
});

test.for([
  ['n=1.500', 'Write 1500, or 1.5000'],
  ['n=1234567890123456789', 'would be rounded'],
  ['ids=[1234567890123456789]', 'would be rounded'],
  ['{"n": 1234567890123456789}', 'would be rounded'],
])('%s is refused rather than sent as another number', ([typed, reason]) => {
  expect(() => parseArguments(typed, tool)).toThrow(reason);
});
