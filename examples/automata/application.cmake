brook_add_application(automata SOURCES automata/automata.br automata/plain.c automata/rle.c
                                       automata/rule.c)
