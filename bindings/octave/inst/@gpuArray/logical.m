% For `if (g)` Octave calls logical again and again, until it gets an ordinary array.  So a second
% call in a row gathers.
function g = logical (g)
  if (g.is_from_logical)
    g = gather (g);
  else
    g = converted (g, 'logical');
    g.is_from_logical = true;
  end
end
