% What NAME calls from the file CALLER, for arrayfun.  KIND is 'built-in', 'library' (a file of
% Octave's), 'file', 'text' (a command-line function, perhaps from the script FILE), 'foreign' or
% 'none'.  This is not private to gpuArray, because there gpuArray's private functions would hide
% the user's.
function [kind, file, text] = __brook_find_function__ (name, caller)
  text = '';
  folder = caller(1:find (caller == '/', 1, 'last'));
  if (! isempty (folder))
    file = [folder, merge(numel (folder) > 8 && strcmp (folder(end-8:end), '/private/'), '', ...
                          'private/'), name, '.m'];
    [~, missing] = stat (file);
    if (! missing)
      kind = 'file';
      return;
    end
  end
  found = __which__ (name);
  file = found.file;
  library = __octave_config_info__ ('fcnfiledir');
  if (strcmp (found.type, 'built-in function'))
    kind = 'built-in';
  elseif (is_command_line (name))
    kind = 'text';
    text = __get_cmdline_fcn_txt__ (name);
  elseif (isempty (file))
    kind = 'none';
  elseif (! strcmp (file(end-1:end), '.m'))
    kind = 'foreign';
  else
    kind = merge (strncmp (file, library, numel (library)), 'library', 'file');
  end
end

% `exist` sees variables first, so this has none.
function varargout = is_command_line (varargin)
  varargout{1} = exist (varargin{1}) == 103;
end
