% Octave multiplies for the first three, and no whole power is complex.
function kind = kind_of_exponent (y)
  kinds = {'square', 'cube', 'inverse', 'whole', ''};
  kind = kinds{find ([y == 2, y == 3, y == -1, y == fix(y) && abs(y) < 2^31, true], 1)};
end
