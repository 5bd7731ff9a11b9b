brook_add_application(fluid SOURCES fluid/fluid.br fluid/main.br fluid/plain.c)
