brook_add_application(cloth SOURCES cloth/cloth.br cloth/draw.br cloth/main.c cloth/plain.c)
