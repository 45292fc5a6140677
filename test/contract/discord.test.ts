import { startFakeDiscord } from '../fakes/discord.ts';
import { platformContract } from './contract.ts';

platformContract({ startPlatform: () => startFakeDiscord(), queue: 'postgres', era: '2026' });
