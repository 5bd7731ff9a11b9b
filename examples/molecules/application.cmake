brook_add_application(molecules SOURCES molecules/molecules.br molecules/main.c molecules/atoms.c
                                        molecules/draw.c molecules/plain.c)
