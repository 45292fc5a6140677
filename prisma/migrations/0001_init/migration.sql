-- CreateSchema
CREATE SCHEMA IF NOT EXISTS "public";

-- CreateEnum
CREATE TYPE "TurnStatus" AS ENUM ('overheard', 'open', 'done', 'skipped');

-- CreateEnum
CREATE TYPE "CallStatus" AS ENUM ('pending', 'approved', 'running', 'waiting', 'unknown', 'succeeded', 'failed', 'denied', 'expired', 'withdrawn', 'refused', 'dismissed');

-- CreateTable
CREATE TABLE "Account" (
    "id" TEXT NOT NULL,
    "serverId" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "grant" TEXT NOT NULL,
    "connectedBy" TEXT NOT NULL,
    "connectedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "listedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Account_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Conversation" (
    "id" TEXT NOT NULL,
    "platform" TEXT NOT NULL,
    "partner" TEXT,
    "historyFrom" BIGINT NOT NULL DEFAULT 0,
    "muted" BOOLEAN NOT NULL DEFAULT false,
    "variables" JSONB NOT NULL DEFAULT '{}',
    "nudges" INTEGER NOT NULL DEFAULT 0,
    "wakeAt" TIMESTAMPTZ(3),
    "fence" INTEGER NOT NULL DEFAULT 0,
    "leaseOwner" INTEGER,

    CONSTRAINT "Conversation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Turn" (
    "id" BIGSERIAL NOT NULL,
    "conversationId" TEXT NOT NULL,
    "messageId" TEXT NOT NULL,
    "status" "TurnStatus" NOT NULL,
    "requester" TEXT NOT NULL,
    "message" JSONB NOT NULL,
    "bot" TEXT,
    "context" JSONB,
    "steps" JSON NOT NULL DEFAULT '[]',
    "told" INTEGER NOT NULL DEFAULT 0,
    "waits" INTEGER NOT NULL DEFAULT 0,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "progress" JSONB,
    "stopped" BOOLEAN NOT NULL DEFAULT false,
    "privacy" TEXT,
    "problem" TEXT,
    "startedAt" TIMESTAMPTZ(3),
    "inputTokens" INTEGER NOT NULL DEFAULT 0,
    "outputTokens" INTEGER NOT NULL DEFAULT 0,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finishedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Turn_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AgentToolExecution" (
    "id" TEXT NOT NULL,
    "turnId" BIGINT,
    "channel" TEXT NOT NULL,
    "step" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "requester" TEXT NOT NULL,
    "bot" TEXT NOT NULL,
    "tool" TEXT NOT NULL,
    "fingerprint" TEXT,
    "account" TEXT,
    "arguments" JSON NOT NULL,
    "status" "CallStatus" NOT NULL,
    "approval" JSONB NOT NULL,
    "votes" JSONB NOT NULL DEFAULT '[]',
    "need" JSONB,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "round" INTEGER NOT NULL DEFAULT 0,
    "card" TEXT,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "decidedBy" TEXT,
    "deciderName" TEXT,
    "result" TEXT,
    "files" INTEGER NOT NULL DEFAULT 0,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" TIMESTAMPTZ(3),
    "decidedAt" TIMESTAMPTZ(3),
    "startedAt" TIMESTAMPTZ(3),
    "finishedAt" TIMESTAMPTZ(3),

    CONSTRAINT "AgentToolExecution_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Outbox" (
    "id" TEXT NOT NULL,
    "position" BIGSERIAL NOT NULL,
    "conversationId" TEXT NOT NULL,
    "address" JSONB NOT NULL,
    "content" JSONB NOT NULL,
    "card" TEXT,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "posted" TEXT,
    "partsSent" INTEGER NOT NULL DEFAULT 0,
    "doubts" INTEGER NOT NULL DEFAULT 0,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "dueAt" TIMESTAMPTZ(3) DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Outbox_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "File" (
    "id" TEXT NOT NULL,
    "turnId" BIGINT NOT NULL,
    "name" TEXT NOT NULL,
    "mediaType" TEXT NOT NULL,
    "data" BYTEA NOT NULL,

    CONSTRAINT "File_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Pause" (
    "scope" TEXT NOT NULL,
    "until" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Pause_pkey" PRIMARY KEY ("scope")
);

-- CreateTable
CREATE TABLE "Permission" (
    "id" TEXT NOT NULL,
    "grantedBy" TEXT NOT NULL,
    "granterName" TEXT NOT NULL,
    "holder" TEXT NOT NULL,
    "bot" TEXT NOT NULL,
    "tool" TEXT NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "conversation" TEXT,
    "bounds" JSONB NOT NULL,
    "perDay" INTEGER,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "endsAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Permission_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "KnowledgeSource" (
    "id" SERIAL NOT NULL,
    "bot" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "location" TEXT NOT NULL,
    "upload" BYTEA,
    "mediaType" TEXT,
    "asked" INTEGER NOT NULL DEFAULT 0,
    "answered" INTEGER NOT NULL DEFAULT 0,
    "notify" TEXT,
    "done" INTEGER NOT NULL DEFAULT 0,
    "total" INTEGER,
    "error" TEXT,
    "warnings" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "readAt" TIMESTAMPTZ(3),

    CONSTRAINT "KnowledgeSource_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "KnowledgeDocument" (
    "id" SERIAL NOT NULL,
    "sourceId" INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "url" TEXT,
    "warnings" TEXT[],
    "size" INTEGER,

    CONSTRAINT "KnowledgeDocument_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "KnowledgePassage" (
    "id" SERIAL NOT NULL,
    "documentId" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "heading" TEXT,
    "page" INTEGER,
    "text" TEXT NOT NULL,
    "terms" TEXT NOT NULL,

    CONSTRAINT "KnowledgePassage_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "KnowledgeVector" (
    "id" SERIAL NOT NULL,
    "passageId" INTEGER NOT NULL,
    "model" TEXT NOT NULL,
    "vector" BYTEA NOT NULL,
    "signs" BYTEA NOT NULL,

    CONSTRAINT "KnowledgeVector_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "McpEndpoint" (
    "id" TEXT NOT NULL,
    "bot" TEXT NOT NULL,
    "slug" TEXT NOT NULL,
    "slugHash" TEXT NOT NULL,

    CONSTRAINT "McpEndpoint_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "McpKey" (
    "id" TEXT NOT NULL,
    "endpointId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "McpKey_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "McpSignIn" (
    "id" TEXT NOT NULL,
    "endpointId" TEXT NOT NULL,
    "person" TEXT NOT NULL,
    "personName" TEXT,
    "clientId" TEXT NOT NULL,
    "clientName" TEXT NOT NULL,
    "redirectHost" TEXT NOT NULL,
    "accessHash" TEXT NOT NULL,
    "accessExpiresAt" TIMESTAMPTZ(3) NOT NULL,
    "familyHash" TEXT NOT NULL,
    "refreshHash" TEXT NOT NULL,
    "refreshedAt" TIMESTAMPTZ(3) NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "McpSignIn_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "UsageDay" (
    "day" TIMESTAMPTZ(3) NOT NULL,
    "bot" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "lastTurn" BIGINT,
    "turns" BIGINT NOT NULL,
    "failedTurns" BIGINT NOT NULL,
    "inputTokens" BIGINT NOT NULL,
    "outputTokens" BIGINT NOT NULL,
    "calls" BIGINT NOT NULL,
    "failedCalls" BIGINT NOT NULL,
    "approvals" BIGINT NOT NULL,
    "approvalMs" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "UsageDay_pkey" PRIMARY KEY ("day","bot","kind","name")
);

-- CreateTable
CREATE TABLE "Schedule" (
    "id" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "bot" TEXT NOT NULL,
    "task" TEXT NOT NULL,
    "days" TEXT NOT NULL,
    "at" TEXT NOT NULL,
    "timeZone" TEXT NOT NULL,
    "place" JSONB NOT NULL,
    "dueAt" TIMESTAMPTZ(3),
    "openRuns" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "failures" INTEGER NOT NULL DEFAULT 0,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Schedule_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Settings" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "version" INTEGER NOT NULL DEFAULT 0,
    "document" JSONB NOT NULL,
    "keyCheck" TEXT NOT NULL,

    CONSTRAINT "Settings_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Bot" (
    "name" TEXT NOT NULL,

    CONSTRAINT "Bot_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "AppliedFile" (
    "path" TEXT NOT NULL,
    "document" TEXT NOT NULL,
    "startedAt" TIMESTAMPTZ(3),

    CONSTRAINT "AppliedFile_pkey" PRIMARY KEY ("path")
);

-- CreateTable
CREATE TABLE "SettingsChange" (
    "id" BIGSERIAL NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "author" TEXT NOT NULL,
    "path" TEXT[],
    "before" JSONB,
    "after" JSONB,

    CONSTRAINT "SettingsChange_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Note" (
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ(3),

    CONSTRAINT "Note_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "Counter" (
    "key" TEXT NOT NULL,
    "count" BIGINT NOT NULL,
    "resetsAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Counter_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "AuditEvent" (
    "id" BIGSERIAL NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "actor" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "detail" JSONB NOT NULL,

    CONSTRAINT "AuditEvent_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ToolServer" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "protocol" TEXT,
    "problem" TEXT,
    "dueAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "ToolServer_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ToolDefinition" (
    "serverId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "pinned" TEXT NOT NULL,
    "latest" TEXT NOT NULL,
    "accepted" BOOLEAN NOT NULL,
    "listed" BOOLEAN NOT NULL DEFAULT true,
    "listedBy" TEXT NOT NULL DEFAULT 'shared',
    "announced" TEXT,

    CONSTRAINT "ToolDefinition_pkey" PRIMARY KEY ("serverId","name")
);

-- CreateIndex
CREATE UNIQUE INDEX "Account_serverId_owner_key" ON "Account"("serverId", "owner");

-- CreateIndex
CREATE INDEX "Conversation_wakeAt_idx" ON "Conversation"("wakeAt") WHERE ("wakeAt" IS NOT NULL);

-- CreateIndex
CREATE UNIQUE INDEX "Turn_messageId_key" ON "Turn"("messageId");

-- CreateIndex
CREATE INDEX "Turn_conversationId_id_idx" ON "Turn"("conversationId", "id");

-- CreateIndex
CREATE INDEX "Turn_createdAt_idx" ON "Turn"("createdAt");

-- CreateIndex
CREATE INDEX "Turn_open_idx" ON "Turn"("conversationId") WHERE (status = 'open'::"TurnStatus");

-- CreateIndex
CREATE INDEX "AgentToolExecution_createdAt_idx" ON "AgentToolExecution"("createdAt");

-- CreateIndex
CREATE INDEX "AgentToolExecution_open_idx" ON "AgentToolExecution"("requester") WHERE ("expiresAt" IS NOT NULL);

-- CreateIndex
CREATE INDEX "AgentToolExecution_card_idx" ON "AgentToolExecution"("card") WHERE (card IS NOT NULL);

-- CreateIndex
CREATE UNIQUE INDEX "AgentToolExecution_turnId_step_position_key" ON "AgentToolExecution"("turnId", "step", "position");

-- CreateIndex
CREATE INDEX "Outbox_conversationId_idx" ON "Outbox"("conversationId");

-- CreateIndex
CREATE INDEX "Outbox_card_idx" ON "Outbox"("card") WHERE (card IS NOT NULL);

-- CreateIndex
CREATE INDEX "File_turnId_idx" ON "File"("turnId");

-- CreateIndex
CREATE INDEX "Permission_holder_tool_idx" ON "Permission"("holder", "tool");

-- CreateIndex
CREATE UNIQUE INDEX "KnowledgeSource_bot_kind_location_key" ON "KnowledgeSource"("bot", "kind", "location");

-- CreateIndex
CREATE INDEX "KnowledgeDocument_sourceId_idx" ON "KnowledgeDocument"("sourceId");

-- CreateIndex
CREATE UNIQUE INDEX "KnowledgePassage_documentId_position_key" ON "KnowledgePassage"("documentId", "position");

-- CreateIndex
CREATE UNIQUE INDEX "KnowledgeVector_passageId_key" ON "KnowledgeVector"("passageId");

-- CreateIndex
CREATE UNIQUE INDEX "McpEndpoint_bot_key" ON "McpEndpoint"("bot");

-- CreateIndex
CREATE UNIQUE INDEX "McpEndpoint_slugHash_key" ON "McpEndpoint"("slugHash");

-- CreateIndex
CREATE UNIQUE INDEX "McpKey_hash_key" ON "McpKey"("hash");

-- CreateIndex
CREATE UNIQUE INDEX "McpKey_endpointId_name_key" ON "McpKey"("endpointId", "name");

-- CreateIndex
CREATE UNIQUE INDEX "McpSignIn_accessHash_key" ON "McpSignIn"("accessHash");

-- CreateIndex
CREATE UNIQUE INDEX "McpSignIn_familyHash_key" ON "McpSignIn"("familyHash");

-- CreateIndex
CREATE INDEX "McpSignIn_person_idx" ON "McpSignIn"("person");

-- CreateIndex
CREATE INDEX "Schedule_owner_idx" ON "Schedule"("owner");

-- CreateIndex
CREATE INDEX "Schedule_dueAt_idx" ON "Schedule"("dueAt");

-- CreateIndex
CREATE INDEX "AuditEvent_at_idx" ON "AuditEvent"("at");

-- AddForeignKey
ALTER TABLE "Turn" ADD CONSTRAINT "Turn_conversationId_fkey" FOREIGN KEY ("conversationId") REFERENCES "Conversation"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "AgentToolExecution" ADD CONSTRAINT "AgentToolExecution_turnId_fkey" FOREIGN KEY ("turnId") REFERENCES "Turn"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Outbox" ADD CONSTRAINT "Outbox_conversationId_fkey" FOREIGN KEY ("conversationId") REFERENCES "Conversation"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "File" ADD CONSTRAINT "File_turnId_fkey" FOREIGN KEY ("turnId") REFERENCES "Turn"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Permission" ADD CONSTRAINT "Permission_bot_fkey" FOREIGN KEY ("bot") REFERENCES "Bot"("name") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "KnowledgeSource" ADD CONSTRAINT "KnowledgeSource_bot_fkey" FOREIGN KEY ("bot") REFERENCES "Bot"("name") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "KnowledgeDocument" ADD CONSTRAINT "KnowledgeDocument_sourceId_fkey" FOREIGN KEY ("sourceId") REFERENCES "KnowledgeSource"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "KnowledgePassage" ADD CONSTRAINT "KnowledgePassage_documentId_fkey" FOREIGN KEY ("documentId") REFERENCES "KnowledgeDocument"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "KnowledgeVector" ADD CONSTRAINT "KnowledgeVector_passageId_fkey" FOREIGN KEY ("passageId") REFERENCES "KnowledgePassage"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "McpEndpoint" ADD CONSTRAINT "McpEndpoint_bot_fkey" FOREIGN KEY ("bot") REFERENCES "Bot"("name") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "McpKey" ADD CONSTRAINT "McpKey_endpointId_fkey" FOREIGN KEY ("endpointId") REFERENCES "McpEndpoint"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "McpSignIn" ADD CONSTRAINT "McpSignIn_endpointId_fkey" FOREIGN KEY ("endpointId") REFERENCES "McpEndpoint"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Schedule" ADD CONSTRAINT "Schedule_bot_fkey" FOREIGN KEY ("bot") REFERENCES "Bot"("name") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ToolDefinition" ADD CONSTRAINT "ToolDefinition_serverId_fkey" FOREIGN KEY ("serverId") REFERENCES "ToolServer"("id") ON DELETE CASCADE ON UPDATE CASCADE;
