function r = sinc (g)
  type = class (sinc (sample (g.type)));
  t = pi * g;
  r = selected (g == 0, cast (1, type), converted (sin (t) ./ t, type));
end
