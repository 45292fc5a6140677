// A line of the `knowledge` setting is an address or a path. A sitemap's page limit rides in the address's fragment.

export const DEFAULT_PAGES = 200;
export const MAX_PAGES = 10_000;

export const ADDRESS = /^[a-z][a-z0-9+.-]+:\/\//i;
const PAGE_LIMIT = /#pages=(\d+)$/;

export const isAddress = (location: string): boolean => ADDRESS.test(location);

export const withoutPageLimit = (location: string): string => location.replace(PAGE_LIMIT, '');

export const withPageLimit = (address: string, pages?: number): string =>
  pages ? `${address.replace(/#.*/, '')}#pages=${pages}` : address;

export const pageLimitOf = (address: string): number => Number(PAGE_LIMIT.exec(address)?.[1] ?? DEFAULT_PAGES);
