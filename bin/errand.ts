#!/usr/bin/env node
import './tune.ts';
import { discord } from '../adapters/discord/platform.ts';
import { slack } from '../adapters/slack/platform.ts';
import { telegram } from '../adapters/telegram/platform.ts';
import { runCli } from './cli/program.ts';

await runCli([slack, discord, telegram]);
