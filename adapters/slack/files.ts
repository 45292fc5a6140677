import type { FileContent } from '../../src/channel/content.ts';
import type { Address, Attachment } from '../../src/channel/message.ts';
import { Unreachable } from '../../src/channel/send-error.ts';
import { messageOf, UserError } from '../../src/support/errors.ts';
import type { Slack } from './client.ts';
import type { SlackMessage } from './contents.ts';
import { findOwnPost } from './thread.ts';

const TRANSFER_TIMEOUT_MS = 60_000;
const SLACK_ORIGIN = /^https:\/\/[\w.-]+\.slack(-gov)?\.com$/;

export async function upload(slack: Slack, to: Address, { name, data }: FileContent, doubts: number): Promise<void> {
  const { web, fetch } = slack;
  // A file's message takes no metadata, so it is known by its name and size.
  const holdsIt = ({ files }: SlackMessage) =>
    Boolean(files?.some((file) => file.name === name && file.size === data.length));
  if (doubts > 0 && (await findOwnPost(slack, to, holdsIt))) return;

  const { upload_url = '', file_id = '' } = await web.files.getUploadURLExternal({
    filename: name,
    length: data.length,
  });
  try {
    const response = await fetch(upload_url, {
      method: 'POST',
      body: data,
      signal: AbortSignal.timeout(TRANSFER_TIMEOUT_MS),
    });
    await response.text();
    if (!response.ok) throw new Error(`status ${response.status}`);
  } catch (error) {
    // Nothing shows in the chat until the upload is completed.
    throw new Unreachable(`Slack did not take the file: ${messageOf(error)}`);
  }
  const destination = to.thread ? { channel_id: to.chat, thread_ts: to.thread } : { channel_id: to.chat };
  await web.files.completeUploadExternal({ files: [{ id: file_id, title: name }], ...destination });
}

export async function download(slack: Slack, { name, ref }: Attachment, maxBytes: number): Promise<Uint8Array> {
  const { web, fetch } = slack;
  const tooLarge = () => new UserError(`${name} is larger than the limit of ${maxBytes.toLocaleString('en')} bytes.`);
  try {
    const { file = {} } = await web.files.info({ file: ref });
    const url = file.url_private_download;
    if (file.is_external || !url || !mayGetToken(slack, url)) {
      throw new UserError(`${name} is not stored in Slack. Upload the file itself.`);
    }
    if ((file.size ?? 0) > maxBytes) throw tooLarge();

    const headers = { authorization: `Bearer ${web.token}` };
    const response = await fetch(url, {
      headers,
      redirect: 'manual',
      signal: AbortSignal.timeout(TRANSFER_TIMEOUT_MS),
    });
    // Slack sends its sign-in page, as a success, in place of a file that the token may not read.
    const isSignInPage = response.headers.get('content-type')?.startsWith('text/html') && file.mimetype !== 'text/html';
    if (!response.ok || isSignInPage) {
      await response.body?.cancel();
      throw new UserError(`Slack would not hand over ${name}. Check that the app has the files:read scope.`);
    }
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of response.body ?? []) {
      bytes += chunk.length;
      if (bytes > maxBytes) throw tooLarge();
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`${name} could not be downloaded (${messageOf(error)}).`);
  }
}

function mayGetToken({ web }: Slack, url: string): boolean {
  const { origin } = new URL(url);
  return SLACK_ORIGIN.test(origin) || origin === new URL(web.slackApiUrl).origin;
}
