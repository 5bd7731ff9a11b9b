% A column of the values of a class where operations go wrong.
function x = edge_values (type)
  switch (type)
    case 'logical'
      x = [false; true];
    case {'single', 'double'}
      x = cast ([0, -0, 1, -1, 2, -3, 0.5, -2.5, 0.1, 0.3, 7, 200, -1e5, 3e9, 2^63, 2^64, 1e30, ...
                 Inf, -Inf, NaN]', type);
    otherwise
      x = [cast([0, 1, -1, 2, -3, 5, 7, 100]', type); intmin(type); intmin(type) + 1;
           intmax(type) / 2; intmax(type) - 1; intmax(type)];
  end
end
