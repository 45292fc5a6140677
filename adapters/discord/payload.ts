import { type APIMessageTopLevelComponent, MessageFlags, type RawFile } from 'discord.js';
import type { FileContent } from '../../src/channel/content.ts';

/** What one message shows: text, or components, with or without files. */
export type Payload = { content?: string; components?: APIMessageTopLevelComponent[]; files?: FileContent[] };

/** Every send and edit is built here, since Discord pings and previews whenever a request does not forbid it. */
export function toRequest({ content, components, files = [] }: Payload, flags = 0) {
  return {
    body: {
      content,
      components,
      attachments: files.map(({ name }, id) => ({ id: String(id), filename: name })),
      allowed_mentions: { parse: [] },
      flags: flags | MessageFlags.SuppressEmbeds | (components ? MessageFlags.IsComponentsV2 : 0),
    },
    files: files.map(({ name, mediaType, data }): RawFile => ({ name, contentType: mediaType, data })),
  };
}
