# Samba and nothing else. The start-up script, ../start.sh, reaches the pod in a ConfigMap, so that it serves
# any image with Samba in it and a change to it needs no new image.
FROM debian:trixie-slim
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        samba samba-ad-dc samba-ad-provision samba-dsdb-modules winbind ldb-tools \
    && rm -rf /var/lib/apt/lists/* /var/lib/samba/* /etc/samba/smb.conf
