# docker compose -f deploy/compose.yaml up -d
# docker compose -f deploy/compose.yaml exec isqs cat isqs.db.token

name: isqs

services:
  isqs:
    image: isqs
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    ports:
      - "8080:8080"
      - "50051:50051"
    environment:
      # The names by which browsers reach this machine. Addresses and `localhost` need no listing.
      ISQS_ALLOWED_HOSTS: ${ISQS_ALLOWED_HOSTS:-}
    volumes:
      - data:/data
    restart: unless-stopped
    stop_grace_period: 30s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
