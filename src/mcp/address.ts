import type { IncomingMessage } from 'node:http';
import ipaddr from 'ipaddr.js';
import proxyAddress from 'proxy-addr';

/** Tells where a request came from. `X-Forwarded-For` is followed only through `proxies`. */
export function addressReader(proxies: string[]): (request: IncomingMessage) => string {
  const isProxy = proxyAddress.compile(proxies);
  return (request) => {
    const nearest = proxyAddress.all(request, isProxy).findLast((hop) => ipaddr.isValid(hop));
    if (!nearest) return 'unknown';
    const address = ipaddr.process(nearest);
    // One IPv6 subscriber has a whole /64 to choose from.
    return String(address.kind() === 'ipv4' ? address : ipaddr.IPv6.networkAddressFromCIDR(`${address}/64`));
  };
}
