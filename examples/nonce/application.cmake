brook_add_application(nonce SOURCES nonce/nonce.br nonce/header.c nonce/plain.c)
