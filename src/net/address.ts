import type { LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { Blocked } from './failure.ts';

/** Gives the IP addresses of a host name. */
export type Resolve = (hostname: string) => Promise<string[]>;

const LOCAL_NAME = /(^|\.)(localhost|local|internal)$/;
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** One spelling for each host: lower case, with no brackets and no final dot. */
export const plainHost = (host: string): string => host.toLowerCase().replace(/^\[|\]$|\.$/g, '');

export function isPublicAddress(address: string): boolean {
  const parsed = ipaddr.process(address);
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(GLOBAL_IPV6));
}

const notAllowed = (host: string, fault: string) =>
  new Blocked(`${host} ${fault}. Use a public HTTPS address, or have the operator add it to ERRAND_ALLOW_HOSTS.`);

/** Refuses what can be told from the URL alone. What a name resolves to is checked on connecting. */
export function checkUrl(url: URL, allowed: ReadonlySet<string>): void {
  const host = plainHost(url.hostname);
  if (allowed.has(host)) return;
  const isPrivate = ipaddr.isValid(host) ? !isPublicAddress(host) : LOCAL_NAME.test(host);
  if (isPrivate) throw notAllowed(host, 'is a private address');
  if (url.protocol !== 'https:') throw notAllowed(host, 'was given without HTTPS');
}

/** The socket connects to the very addresses that were checked, so a name cannot change its answer in between. */
export function checkedLookup(resolve: Resolve, mayBePrivate: (host: string) => boolean): LookupFunction {
  async function find(hostname: string) {
    const addresses = await resolve(hostname);
    if (!mayBePrivate(plainHost(hostname)) && !addresses.every(isPublicAddress)) {
      throw notAllowed(hostname, 'leads to a private address');
    }
    return addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
  }
  return (hostname, _options, done) => {
    find(hostname).then(
      (addresses) => done(null, addresses),
      (error) => done(error, []),
    );
  };
}
