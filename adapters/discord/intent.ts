import { type APIApplication, ApplicationFlags } from 'discord.js';

/** Discord closes the gateway on a bot that asks for the intent without having it. */
export const mayReadContent = ({ flags }: APIApplication): boolean =>
  (flags & (ApplicationFlags.GatewayMessageContent | ApplicationFlags.GatewayMessageContentLimited)) !== 0;

export const INTENT_ADVICE =
  'On Discord, Errand sees mentions, replies to it and direct messages. To let it also take follow-ups without a ' +
  'mention and read whole threads, switch on Message Content Intent on the Bot page of the Developer Portal and restart.';
