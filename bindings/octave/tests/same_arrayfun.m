% As same_as_octave, for arrayfun (F, ARGS{:}).  A failure also shows F.
function same_arrayfun (f, args, varargin)
  [~, before] = tally ();
  same_as_octave (@(varargin) arrayfun (f, varargin{:}), args, varargin{:});
  [~, after] = tally ();
  if (after > before)
    disp (f);
    if (is_function_handle (f) && strncmp (functions (f).file, tempdir (), numel (tempdir ())))
      disp (fileread (functions (f).file));
    end
  end
end
