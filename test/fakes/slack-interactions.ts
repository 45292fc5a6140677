// Clicks, commands and modals in the fake Slack, and the private replies that they get.
import { setTimeout as sleep } from 'node:timers/promises';
import type { PrivateReply } from './platform.ts';
import { buttonsOf, TEAM, type Workspace } from './slack-workspace.ts';

/** An acknowledgement this late says only that the app is still at work. */
const SLOW_ACK_MS = 1900;
const SLOW_REPLY_MS = 20_000;
const QUIET_MS = 100;

export function createInteractions(workspace: Workspace, deliver) {
  /** An ephemeral message names no click, so of two at once, it counts as the reply to whichever ends first. */
  const taken = new WeakSet();

  async function interact(kind, user: string, channel: string, payload): Promise<PrivateReply> {
    const seen = workspace.whispers.length;
    let trigger;
    await deliver(kind, () => {
      const trigger_id = workspace.newId('trigger');
      trigger = { at: Date.now(), user, channel, responses: 0 };
      workspace.triggers.set(trigger_id, trigger);
      const respondable = payload.type !== 'view_submission' && {
        response_url: `${workspace.url}/respond/${trigger_id}`,
      };
      return { ...payload, trigger_id, ...respondable };
    });
    // In the DM itself, an ordinary post is not a reply but what the interaction set going.
    const isReply = (whisper) =>
      whisper.user === user &&
      (whisper.isDirect ? whisper.files || whisper.channel !== channel : whisper.channel === channel);
    const replies = () => workspace.whispers.slice(seen).filter((whisper) => !taken.has(whisper) && isReply(whisper));
    if (Date.now() - trigger.at > SLOW_ACK_MS) {
      do await sleep(QUIET_MS);
      while (replies().length === 0 && Date.now() - trigger.at < SLOW_REPLY_MS);
      await sleep(QUIET_MS);
    }

    const messages = replies();
    for (const message of messages) taken.add(message);
    const posts = messages.map(workspace.toPost);
    return {
      text: posts
        .map(({ text }) => text)
        .filter(Boolean)
        .join('\n'),
      buttons: posts.flatMap(({ buttons }) => buttons),
      files: posts.flatMap(({ files }) => files),
      form: trigger.view && toForm(user, channel, trigger.view),
      click(label) {
        for (const message of messages) {
          const button = buttonsOf(message).find(({ text }) => text.text === label);
          if (button) return click(user, message.channel, message, button);
        }
        throw new Error(`No button "${label}" in the private reply ${JSON.stringify(posts)}`);
      },
    };
  }

  function click(user: string, channel: string, { ts, thread_ts }, button) {
    return interact('interactive', user, channel, {
      type: 'block_actions',
      user: { id: user },
      team: { id: TEAM },
      channel: { id: channel },
      container: {
        type: 'message',
        channel_id: channel,
        message_ts: ts ?? workspace.newTs(),
        thread_ts,
        is_ephemeral: !ts,
      },
      message: ts && { ts, thread_ts },
      actions: [{ ...button, action_ts: workspace.newTs() }],
    });
  }

  function toForm(user: string, channel: string, view) {
    const inputs = view.blocks.filter(({ type }) => type === 'input');
    const fields = inputs.map(({ label }) => label.text);
    return {
      title: view.title.text,
      fields,
      submit(given) {
        const unknown = Object.keys(given).find((label) => !fields.includes(label));
        if (unknown) throw new Error(`No field "${unknown}" among ${fields}`);
        const values = Object.fromEntries(
          inputs.map((input) => [input.block_id, { [input.element.action_id]: fill(input, given[input.label.text]) }]),
        );
        const payload = { type: 'view_submission', user: { id: user }, view: { ...view, state: { values } } };
        return interact('interactive', user, channel, payload);
      },
    };
  }

  const command = (user: string, channel: string, text: string) =>
    interact('slash_commands', user, channel, {
      command: '/errand',
      text,
      user_id: user,
      channel_id: channel,
      team_id: TEAM,
    });

  return { click, command };
}

/** An input's state once the person has typed or picked, by label or by value. */
function fill({ element, label, optional }, given) {
  const { type, options, initial_value, initial_option, initial_options } = element;
  const pick = (wanted) => {
    const option = options.find(({ text, value }) => text.text === wanted || value === wanted);
    if (!option) throw new Error(`"${label.text}" has no option "${wanted}"`);
    return option;
  };
  if (!optional && !(given ?? initial_value ?? initial_option ?? initial_options))
    throw new Error(`"${label.text}" is required`);
  if (type === 'plain_text_input') return { type, value: (given ?? initial_value) || null };
  if (type === 'static_select') return { type, selected_option: given ? pick(given) : (initial_option ?? null) };
  return { type, selected_options: given ? [given].flat().map(pick) : (initial_options ?? []) };
}
