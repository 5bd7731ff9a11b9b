% The kernel of the element-wise operation NAME on these classes, renamed to KERNEL, for arrayfun's
% compiler to call; or the message of an error.  EXPONENT is that of a power, or NaN if it varies.
function p = scalar_program (kernel, name, exponent, varargin)
  persistent programs = struct ();
  kind = kind_of_exponent (exponent);
  key = [name, varargin{:}, kind];
  if (! isfield (programs, key))
    try
      p = elementwise_program (name, varargin, true (size (varargin)), kind);
    catch failure
      p = strrep (failure.message, ' matrix', '');
      return;
    end
    p.fault = max ([0, str2double(regexp (p.source, '(?<=fault = )\d+', 'match'))]);
    programs.(key) = p;
  end
  p = programs.(key);
  p.source = strrep (p.source, [p.kernel, '('], [kernel, '(']);
end
