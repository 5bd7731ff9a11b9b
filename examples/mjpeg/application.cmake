brook_add_application(mjpeg SOURCES mjpeg/mjpeg.br mjpeg/clip.c mjpeg/jpeg.c mjpeg/movie.c
                                    mjpeg/plain.c mjpeg/y4m.c)
