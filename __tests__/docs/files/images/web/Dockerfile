FROM docker.io/nginxinc/nginx-unprivileged:1.27 AS runtime
ARG FLAVOUR=shop
LABEL flavour=$FLAVOUR
COPY public /usr/share/nginx/html
