import { startFakeTelegram } from '../fakes/telegram.ts';
import { platformContract } from './contract.ts';

platformContract({ startPlatform: () => startFakeTelegram(), queue: 'redis', era: '2025', findsEarlierPost: false });
