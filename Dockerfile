FROM node:24-trixie-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run -s build && npm ci --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-trixie-slim
# For `errand backup`. It must be no older than the server in docker-compose.yml.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates postgresql-client-17 \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /app/package.json /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/prisma/migrations /app/prisma/migrations
COPY --from=build /app/dist /app/dist
# The demo bot's knowledge.
COPY docs /app/docs
RUN chmod +x /app/dist/bundle/errand.js \
  && ln -s /app/dist/bundle/errand.js /usr/local/bin/errand \
  && install -d -o node -g node /config /backups

ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000
USER node
# An errand.yaml in this folder is applied at start.
WORKDIR /config
EXPOSE 3000
ENTRYPOINT ["errand"]
CMD ["start"]
