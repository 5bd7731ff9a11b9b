/* brook/brook.hpp: the name of the old C++ interface. A .br file may include it, and gets nothing. */
#ifndef __BROOK__
#error "Brook has no C++ classes such as brook::stream or brook::Stream<T>; see 'brook compile'"
#endif
