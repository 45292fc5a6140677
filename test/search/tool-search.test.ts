import { expect, test } from 'vitest';
import { createToolSearch } from '../../src/search/tool-search.ts';

const carrier = { anyOf: [{ enum: ['DHL', 'UPS'] }, { type: 'null' }], description: 'Who delivers the parcel' };
const search = createToolSearch([
  { name: 'shop__get_order', description: 'Shows an order and any refund.', inputSchema: { type: 'object' } },
  { name: 'shop__refund_order', description: 'Gives money back.', inputSchema: { type: 'object' } },
  { name: 'shop__ship', description: '', inputSchema: { type: 'object', properties: { carrierName: carrier } } },
  { name: 'github__createIssue', description: '', inputSchema: {} },
]);

const names = (query, limit = 5) => search(query, limit).map(({ name }) => name);

test('a match in the name ranks above one in the description', () => {
  expect(names('refunding')).toEqual(['shop__refund_order', 'shop__get_order']);
});

test.each(['github', 'create an issue', 'createIssue', 'github__createIssue'])('%s finds a tool by name', (query) => {
  expect(names(query)).toEqual(['github__createIssue']);
});

test.each(['carrier', 'parcels', 'dhl'])('%s finds a tool by its parameters', (query) => {
  expect(names(query)).toEqual(['shop__ship']);
});

test("JSON Schema's own keywords match nothing", () => {
  expect(names('type object properties')).toEqual([]);
});

test('no more tools than the limit come back', () => {
  expect(names('shop', 2)).toHaveLength(2);
});
