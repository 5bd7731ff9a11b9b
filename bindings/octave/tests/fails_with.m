% F (), or gathering its result, raises an error whose message has the TEXT.
function fails_with (text, f)
  message = 'no error';
  try
    gather (f ());
  catch failure
    message = failure.message;
  end
  tally (! isempty (strfind (message, text)), '%s: "%s" lacks "%s"', func2str (f), message, text);
end
