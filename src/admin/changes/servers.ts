import { dropDangling } from '../../settings/references.ts';
import { type SettingsDocument, serverName } from '../../settings/schema.ts';
import { checkName, named } from './named.ts';

export type ServerDocument = NonNullable<SettingsDocument['servers']>[string];

export const checkServerName = ({ servers = {} }: { servers?: object }, name: string): void =>
  checkName('server', name, Object.keys(servers), serverName);

export function addServer(document: SettingsDocument, name: string, server: ServerDocument): void {
  checkServerName(document, name);
  document.servers = { ...document.servers, [name]: server };
}

/** A new address clears the server's secret, unless one comes with it. */
export function setServer(document: SettingsDocument, name: string, settings: Partial<ServerDocument>): void {
  Object.assign(named('server', name, document.servers), settings);
}

/** Also takes its tools from every bot. */
export function removeServer(document: SettingsDocument, name: string): void {
  named('server', name, document.servers);
  delete document.servers?.[name];
  dropDangling(document);
}
