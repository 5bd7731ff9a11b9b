brook_add_application(raytracer SOURCES raytracer/raytracer.br raytracer/knot.c raytracer/obj.c
                      raytracer/plain.c raytracer/polygons.c raytracer/tree.c)
