/* brook/Stream.h: the name of the C++ interface of Brook+. */
#include "brook.hpp"
