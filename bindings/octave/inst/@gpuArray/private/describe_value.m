% A function, or a value that one has captured as NAME, as plain data for arrayfun's compiler.
% COUNT is how many have been described so far.
function [d, count] = describe_value (x, name, count)
  if (++count > 200)
    error ('brook:arrayfun', 'arrayfun: more than 200 captured values');
  end
  d = struct ('kind', 'numbers', 'contents', [], 'file', '', 'captures', struct ());
  if (is_function_handle (x))
    [d, count] = describe_function (d, x, count);
  elseif (isa (x, 'gpuArray') || ((isnumeric (x) || islogical (x)) && isreal (x) && ! issparse (x)))
    d.contents = operand (x);
  elseif (ischar (x) && rows (x) <= 1 && all (x(:)))
    d.kind = 'text';
    d.contents = x;
  else
    d.kind = 'other';
    d.contents = sprintf ('the captured %s%s%s ''%s''', merge (issparse (x), 'sparse ', ''), ...
                          merge (iscomplex (x), 'complex ', ''), class (x), name);
  end
end

function [d, count] = describe_function (d, f, count)
  about = functions (f);
  d.contents = about.function;
  if (strcmp (about.type, 'anonymous'))
    d.kind = 'anonymous';
    d.file = file_of_anonymous (f);
    for [x, name] = about.workspace{1}
      [d.captures.(name), count] = describe_value (x, name, count);
    end
  elseif (any (strcmp (about.type, {'simple', 'subfunction', 'scopedfunction'})))
    d.kind = 'named';
    library = __octave_config_info__ ('fcnfiledir');
    if (! isempty (regexp (about.file, '\.m$')) && ! strncmp (about.file, library, numel (library)))
      d.file = about.file;
    end
  else
    unsupported ('arrayfun', ['a handle to a ', about.type, ' function']);
  end
end

% It sees the subfunctions of the file that made it.  Octave names that file only in an error, such
% as that of a call with too many inputs, which runs none of the function.
function file = file_of_anonymous (f)
  file = '';
  if (nargin (f) >= 0)
    [message, identifier] = lasterr ();
    try
      f (cell (1, nargin (f) + 1){:});
    catch failure
      file = failure.stack(1).file;
    end
    lasterr (message, identifier);
  end
end
