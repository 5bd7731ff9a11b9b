% The expression X, of class FROM, converted as Octave does: integers round and saturate.
function x = conversion_text (x, from, to)
  if (! isinteger (sample (to)) || strcmp (from, 'logical'))
    % C's conversion is the same.
  elseif (isfloat (sample (from)))
    x = ['round(', x, ')'];
  else
    if (intmax (from) > intmax (to))
      x = sprintf ('min(%s, (%s)%d)', x, kernel_type (from), intmax (to));
    end
    if (intmin (from) < intmin (to))
      x = sprintf ('max(%s, (%s)%d)', x, kernel_type (from), intmin (to));
    end
  end
  x = sprintf ('(%s)%s', kernel_type (to), x);
end
