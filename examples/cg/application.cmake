brook_add_application(cg SOURCES cg/cg.br cg/main.c cg/market.c cg/matrix.c cg/order.c
                                 cg/plain.c cg/slices.c)
