brook_add_application(fft SOURCES fft/fft.br fft/main.br fft/plain.c)
