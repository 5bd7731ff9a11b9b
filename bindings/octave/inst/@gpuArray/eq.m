% `switch` compares with eq, and takes any object that comes back as false.  So there the result is
% an ordinary one.
function r = eq (varargin)
  r = elementwise ('eq', varargin{:});
  if (isscalar (r) && may_be_switch (dbstack (1)))
    r = gather (r);
  end
end

% Only the text of the caller's line tells, and there is none for the prompt or for eval.
function tf = may_be_switch (callers)
  if (! isempty (callers) && ! isempty (strfind (callers(1).name, '@<anonymous>')))
    tf = false;
  else
    line = current_line (callers);
    tf = isempty (line) || ! isempty (regexp (line, '\<(switch|eval|evalc|evalin)\>', 'once'));
  end
end

function line = current_line (callers)
  line = '';
  if (isempty (callers) || isempty (callers(1).file) || (file = fopen (callers(1).file)) < 0)
    return;
  end
  text = strrep (fread (file, [1, Inf], '*char'), "\r\n", "\n");
  fclose (file);
  ends = [0, find(text == "\n" | text == "\r"), numel(text) + 1];
  number = callers(1).line;
  if (number >= 1 && number < numel (ends))
    line = text(ends(number) + 1:ends(number + 1) - 1);
    line(double (line) > 127) = ' ';  % regexp refuses what is not UTF-8.
  end
end
