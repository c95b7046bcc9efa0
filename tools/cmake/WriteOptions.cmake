# Writes the text of the record OptionTable in SOURCE to OUTPUT. TableGen has no back end for that.

list(TRANSFORM INCLUDES PREPEND -I)
execute_process(COMMAND ${TABLEGEN} --dump-json ${INCLUDES} ${SOURCE}
                OUTPUT_VARIABLE records COMMAND_ERROR_IS_FATAL ANY)
string(JSON text GET "${records}" OptionTable text)
file(WRITE ${OUTPUT} "${text}")
