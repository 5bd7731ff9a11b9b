% Writes the lines to NAME.m in the current folder, and gives a handle to it.
function f = write_function (name, varargin)
  file = fopen ([name, '.m'], 'w');
  fwrite (file, sprintf ('%s\n', varargin{:})(1:end-1));
  fclose (file);
  rehash ();
  f = str2func (name);
end
